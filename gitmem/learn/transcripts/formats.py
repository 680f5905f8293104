"""The clients whose transcripts can be read."""

from gitmem import clients
from gitmem.clients.transcripts import Transcripts

BY_CLIENT: dict[str, Transcripts] = {
    name: client.transcripts for name, client in clients.load_all().items() if client.transcripts
}
