import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from symlatent.cli.main import symlatent

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("quick"), derandomize=False, max_examples=20_000
)
settings.load_profile("quick")


@pytest.fixture
def run():
    """Runs the command in this process; the result has exit_code, stdout and stderr."""

    def invoke(*arguments, stdin=None):
        words = [str(argument) for argument in arguments]
        return CliRunner().invoke(symlatent, words, input=stdin, catch_exceptions=False)

    return invoke
