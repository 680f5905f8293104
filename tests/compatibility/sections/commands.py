"""The commands, with their options and arguments, as click declares them."""

import click

from gitmem.cli.app import cli
from tests.compatibility.snapshot import read_snapshot


def collect(world):
    """Describe `git mem` itself and each of its commands."""
    commands = {name: _describe_command(command) for name, command in all_commands().items()}
    return {"git mem": _describe_command(cli), "git mem COMMAND": commands}


def all_commands():
    """Return the commands by name: those that the group lists, and released ones that it hides but still resolves."""
    context = click.Context(cli, resilient_parsing=True)  # An unknown name then gives None, and no error.
    names = set(cli.list_commands(context))
    names.update(read_snapshot().get("commands", {}).get("git mem COMMAND", {}))
    commands = {}
    for name in sorted(names):
        command = cli.get_command(context, name)
        if command is not None:
            commands[name] = command
    return commands


def _describe_command(command):
    parent = click.Context(cli, **cli.context_settings)  # It holds the names of the help option.
    # Click keeps a command's first help option, which another test may have made with other names.
    help_option = click.Option(click.Context(command, parent).help_option_names, is_flag=True)
    parameters = [*command.params, help_option] if command.add_help_option else command.params
    options = {}
    arguments = {}
    required = []
    for parameter in parameters:
        if isinstance(parameter, click.Option):
            for flag in [*parameter.opts, *parameter.secondary_opts]:
                options[flag] = _describe_option(parameter)
            name = parameter.opts[0]
        else:
            # A user never types an argument's name, so only its position is public.
            name = f"argument {len(arguments) + 1}"
            arguments[name] = _describe_argument(parameter)
        if parameter.required:
            required.append(name)
    return {"options": options, "arguments": arguments, "required": required}


def _describe_option(option):
    described = {"takes a value": not (option.is_flag or option.count)}
    if option.multiple:
        described["repeatable"] = True
    if isinstance(option.envvar, str):
        described["environment"] = [option.envvar]
    elif option.envvar:
        described["environment"] = list(option.envvar)
    if isinstance(option.type, click.Choice):
        described["choices"] = list(option.type.choices)
    return described


def _describe_argument(argument):
    described = {}
    if argument.nargs == -1:
        described["repeatable"] = True
    if isinstance(argument.type, click.Choice):
        described["choices"] = list(argument.type.choices)
    return described
