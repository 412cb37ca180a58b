"""The file that a command reads, and the flags that correct its layout."""

import argparse


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="FILE", help="CSV, TSV, gzip, xlsx or Parquet")
    layout = parser.add_argument_group("layout", "Each is found from the file unless it is given.")
    layout.add_argument("--sheet", metavar="NAME", help="a workbook's sheet: its name, or its place from 1")
    layout.add_argument("--encoding", metavar="NAME", help="such as utf-8, utf-16 or cp1252")
    layout.add_argument("--delimiter", metavar="MARK", help="a character, or comma, semicolon, tab or pipe")
    layout.add_argument(
        "--header-row", type=int, metavar="N", help="the row that names the columns, from 1; 0 if none does"
    )
    layout.add_argument("--decimal", metavar="MARK", help="the decimal mark: point or comma")
