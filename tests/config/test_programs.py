import pytest

from demur.config.programs import split_command


@pytest.mark.parametrize(
    ("platform", "script"), [("win32", "scripts\\check.py"), ("linux", "scriptscheck.py")]
)
def test_a_backslash_in_a_command_is_read_as_the_platforms_shell_reads_it(monkeypatch, platform, script):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        words = split_command('python scripts\\check.py "two words" #1')
    assert words == ["python", script, "two words", "#1"]
