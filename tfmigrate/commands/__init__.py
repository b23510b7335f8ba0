"""One module per subcommand. Each imports its work lazily, so that --help answers at once."""
