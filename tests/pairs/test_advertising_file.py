import re

import numpy as np
import pytest

from tfmigrate.errors import CannotRun
from tfmigrate.pairs.advertising_file import MAX_BYTES, read_advertising

CLEAN = "TV,Radio,Newspaper,Sales\n210.5,30.25,60,20.5\n40,3.5,4.75,9\n"
TABLE = [[210.5, 30.25, 60, 20.5], [40, 3.5, 4.75, 9]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read(tmp_path, content, training_rows=1):
    path = tmp_path / "sales.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_advertising(path, training_rows)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        EUROPEAN,
        '"","TV","Radio","Newspaper","Sales"\n"1",210.5,30.25,60,20.5\n"2",40,3.5,4.75,9\n',
        "Sales,Note,Newspaper,Radio,TV\n20.5,new,60,30.25,210.5\n9,,4.75,3.5,40",
        'TV,Radio,Newspaper,Sales\n"210,5","30,25",60,"20,5"\n40,"3,5","4,75",9\n',
        "\ufeff" + CLEAN,
        CLEAN.lower(),
        CLEAN.replace("\n", ",7\n").replace("Sales,7", "Sales,"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("210.5", "2.105E+02"),
        "Sales, by market\n\n" + CLEAN,
        '"Budgets of 2019\n' + CLEAN,
        ("Umsätze;;;\n" + EUROPEAN).encode("cp1252"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_table(tmp_path, content):
    np.testing.assert_array_equal(read(tmp_path, content), TABLE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("3.5", ""), "row 3, column Radio is empty"),
        (CLEAN.replace(",9\n", "\n"), "row 3, column Sales is empty"),
        ("Title\n\n" + CLEAN.replace("60", "n/a"), "row 4, column Newspaper: 'n/a' is not"),
        (CLEAN.replace("60", "nan"), "row 2, column Newspaper: 'nan' is not"),
        (CLEAN.replace("60", "6_0"), "row 2, column Newspaper: '6_0' is not"),
        (CLEAN.replace("60", "1e39"), "too large for float32"),
        (CLEAN.replace(".", ","), "row 2 has more cells"),
        (EUROPEAN.replace("60", "1.060"), "mixed with points (row 2, column Newspaper"),
        ('TV,Radio,Newspaper,Sales\n"1,200",3,4,5\n6,7,8,9', "decimals or thousands"),
        ("TV;Radio;Newspaper;Sales\n1.200;3;4;5\n6;7;8;9", "decimals or thousands"),
        (CLEAN.replace("Radio", "Web"), "no header row names Radio;"),
        (CLEAN.replace("Sales", "Sales,tv"), "more than one column is named TV"),
        (CLEAN.encode("utf-16"), "expected UTF-8 CSV"),
        ("", "no header row"),
        (",TV,Radio,Newspaper,Sales\n1,1,2,3,4\nTotal,1,2,3,4", "row 3 sums up the others"),
        (CLEAN.replace("\n", ",,\n").replace("4.75", "4,75"), "row 3 has more cells"),
        (CLEAN[: CLEAN.index("40,")], "1 rows of data"),
        pytest.param(CLEAN + "\n" * MAX_BYTES, "larger than the limit", id="too large"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(tmp_path, content, message):
    with pytest.raises(CannotRun, match=r"sales\.csv.*" + re.escape(message)):
        read(tmp_path, content)
