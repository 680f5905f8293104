"""The names that `gitmem` exports, with their signatures and fields but without annotations."""

import dataclasses
import inspect
from inspect import Parameter

import gitmem

POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


def collect(world):
    """Describe the exported names, the methods of `Repository`, the results and the errors."""
    results = {}
    errors = {}
    for name in gitmem.__all__:
        exported = getattr(gitmem, name)
        if dataclasses.is_dataclass(exported):
            results[name] = _describe_result(exported)
        elif inspect.isclass(exported) and issubclass(exported, Exception):
            errors[name] = _describe_error(exported)
    return {
        "__all__": sorted(gitmem.__all__),
        "has __version__": isinstance(gitmem.__version__, str),
        "Repository": _describe_methods(gitmem.Repository),
        "results": results,
        "Proposal": _describe_proposal(),
        "errors": errors,
    }


def describe_signature(function):
    """Describe the kind and default of each parameter, which are required, and the order of the positional ones."""
    parameters = {}
    required = []
    order = []
    for name, parameter in inspect.signature(function).parameters.items():
        if name == "self":
            continue
        # Callers cannot use the name of a variadic parameter, so that name is not public.
        if parameter.kind is Parameter.VAR_POSITIONAL:
            order.append("*args")
            continue
        if parameter.kind is Parameter.VAR_KEYWORD:
            parameters["**kwargs"] = {}
            continue
        parameters[name] = {"kind": parameter.kind.description}
        if parameter.default is Parameter.empty:
            required.append(name)
        else:
            parameters[name]["default"] = repr(parameter.default)
        if parameter.kind in POSITIONAL:
            order.append(name)
    return {"parameters": parameters, "required": required, "order": order}


def _describe_methods(cls):
    methods = {"__init__": describe_signature(cls)}
    for name, method in inspect.getmembers(cls, callable):
        if not name.startswith("_"):
            methods[name] = describe_signature(method)
    return methods


def _describe_result(cls):
    """Describe a result by its fields. Only gitmem builds one, so a new field needs no default."""
    return {"fields": [field.name for field in dataclasses.fields(cls)], "frozen": cls.__dataclass_params__.frozen}


def _describe_proposal():
    """Describe the one result that callers build. The order of its fields feeds its id."""
    described = describe_signature(gitmem.Proposal)
    described["order"] = [field.name for field in dataclasses.fields(gitmem.Proposal)]
    return described


def _describe_error(cls):
    error = cls("the message", hint="the hint")
    return {
        "bases": [base.__name__ for base in cls.__mro__[1:]],
        "signature": describe_signature(cls),
        "attributes": {"message": error.message, "hint": error.hint},
        "str": str(error),
    }
