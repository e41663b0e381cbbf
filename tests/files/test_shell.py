"""packaging/check_program.py gives such lines to cmd.exe itself."""

import pytest
from analyses import EXAMPLES

from resample_gui.cli import main
from resample_gui.core.problems import InputError
from resample_gui.files.shell import windows_line


@pytest.mark.parametrize(
    ("word", "line"),
    [
        (r"C:\data\cars.csv", r"run C:\data\cars.csv"),
        ("year>76", 'run "year>76"'),
        ("x^2&y|z", 'run "x^2&y|z"'),
        ("a,b;(c)", 'run "a,b;(c)"'),
        ('"a b" > 1', 'run --% """a b"" > 1"'),
        ("$(price)", 'run --% "$(price)"'),
        ("%PATH%", 'run --% ""%"PATH"%""'),
        ('a\\"b c\\', r'run --% "a\\""b c\\"'),
        ("", 'run --% ""'),
    ],
)
def test_a_word_is_hidden_from_both_windows_shells(word, line):
    assert windows_line("run", [word]) == line


@pytest.mark.parametrize(("words", "said"), [(["two\nlines"], "line break"), (["a“b", "c|d"], "curly quote")])
def test_what_cannot_be_hidden_is_refused(words, said):
    with pytest.raises(InputError, match=said):
        windows_line("run", words)


def test_the_word_meant_for_powershell_is_ignored(capsys):
    assert main(["--%", "describe", str(EXAMPLES / "Auto.csv")]) == 0
    assert "392 rows" in capsys.readouterr().out
