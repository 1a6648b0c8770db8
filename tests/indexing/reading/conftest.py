import pytest

from appliance.indexing.reading.files import read_document


@pytest.fixture
def read(tmp_path):
    """Saves text, bytes or an Office object under a name, and reads it."""

    def save_and_read(content, name="politica.md"):
        path = tmp_path / name
        if hasattr(content, "save"):
            content.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_document(path)

    return save_and_read
