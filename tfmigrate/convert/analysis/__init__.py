"""Follow a program without running it, to learn which statement builds which tensor."""
