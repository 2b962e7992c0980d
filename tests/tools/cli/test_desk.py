from typer.testing import CliRunner

from solegate_tools.cli.desk import app
from solegate_tools.desk.accounts import Accounts, Role
from solegate_tools.desk.database import DeskDatabase


def test_a_forgotten_password_is_set_at_the_command_line(tmp_path):
    (config := tmp_path / "desk.toml").write_text('site = "spa"')

    def account(password, *more):
        return CliRunner().invoke(app, ["account", "Mo", "--config", config, *more], input=f"{password}\n" * 2)

    assert "give its --role" in str(account("the first password").exception)
    assert "10 to 200 characters" in str(account("short", "--role", "manager").exception)
    assert account("the first password", "--role", "manager").exit_code == account("the second password").exit_code == 0
    accounts = Accounts(DeskDatabase(tmp_path / "desk-state"))
    assert accounts.verify("mo", "the first password") is None
    assert accounts.verify("mo", "the second password").role == Role.MANAGER
