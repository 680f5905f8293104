import pytest

from tests.compatibility.release import Release


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The last release, extracted once for all tests."""
    return Release.extract(tmp_path_factory.mktemp("release"))
