"""Prints Aider's map of the repository in the current folder. Runs in Aider's own environment, with no model."""

import sys
from types import SimpleNamespace

import tiktoken
from aider.io import InputOutput
from aider.repo import GitRepo
from aider.repomap import RepoMap

# Aider's own model class would count the same tokens, after importing LiteLLM, which takes seconds.
encoding = tiktoken.get_encoding("cl100k_base")
model = SimpleNamespace(token_count=lambda text: len(encoding.encode_ordinary(text)))
io = InputOutput(pretty=False, yes=True, fancy_input=False)
repo = GitRepo(io, [], ".")
files = [repo.abs_root_path(path) for path in repo.get_tracked_files()]
print(RepoMap(int(sys.argv[1]), repo.root, model, io).get_repo_map([], files))
