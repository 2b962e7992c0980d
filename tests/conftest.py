import os

import pytest
from hypothesis import HealthCheck, settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# The same examples on every run, however loaded the machine is.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def spa_model(tmp_path_factory):
    """Knows strides and soles. It is trained on invented people, like the demo's."""
    from solegate_tools.demo.spa import train_model

    folder = tmp_path_factory.mktemp("spa-model")
    train_model(folder)
    return folder / "model"


@pytest.fixture
def units(spa):
    """Units as processes of their own."""
    from tests.support.processes import Processes

    return Processes(spa)


@pytest.fixture
def spa(tmp_path, spa_model):
    """A site with its own Mosquitto, under TLS and the shipped ACL."""
    from tests.support.spa import Spa

    with Spa(tmp_path, spa_model) as site:
        yield site
