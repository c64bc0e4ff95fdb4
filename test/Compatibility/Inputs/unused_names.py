"""Lists the public names that no file of the corpus uses.

Usage: unused_names.py ROOT
"""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import sarek

ROOT = Path(sys.argv[1])


def read(*patterns):
    files = [file for pattern in patterns for file in sorted(ROOT.glob(pattern))]
    assert files, f"nothing matches {patterns}"
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


def corpus(*suffixes):
    return read(*(f"test/Compatibility/[0-9]*/**/*.{suffix}" for suffix in suffixes))


def without_comments(code):
    return re.sub(r"//.*|/\*[\s\S]*?\*/", "", code)


def output_of(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def find(pattern, text):
    names = re.findall(pattern, text, re.M)
    assert names, f"nothing matches {pattern}"
    return names


def missing(kind, names, users):
    for name in sorted(set(names)):
        if not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", users):
            yield f"{kind} {name}"


def language():
    source = without_comments(corpus("mlir"))
    ops = find(r"^### (sarek\.\w+)", read("docs/reference/ops.md"))
    yield from missing("the op", ops, source)
    types = read("docs/reference/types.md")
    yield from missing("the type", find(r"!sarek\.\w+", types), source)
    yield from missing(
        "the type", find(r"A scalar \((.*)\)", types)[0].replace(" or", ",").split(", "), source
    )
    yield from missing(
        "the keyword", find(r'\d, "(\w+)">', read("include/Sarek/IR/Enums.td")), source
    )
    attributes = find(r"(?:{|, )(sarek\.\w+)(?=}| =)", read("docs/*.md", "docs/reference/*.md"))
    yield from missing("the attribute", attributes, source)
    registry = output_of("sarek-opt", "--list-registry")
    yield from missing("the intrinsic", find(r"Sarek_stdlib\.(\w+\.\w+)", registry), source)


def tools():
    commands = "\n".join(find(r"(?:RUN|DEFINE):.*", corpus("test", "mlir")))
    for tool in ("sarek-run", "sarek-compile"):
        flags = find(r"^ +(--?[a-z][\w-]*)", output_of(tool, "--help"))
        yield from missing(f"{tool}'s flag", flags, commands)
    own = find(r'^ +\w+\("([\w-]+)",', read("tools/sarek-opt/Main.cpp"))
    passes = find(r"^## (sarek-.*)", read("docs/reference/passes.md"))
    yield from missing("sarek-opt's flag", [f"--{flag}" for flag in own + passes], commands)
    languages = find(r"^\| `(\w+)` \| `\.", read("docs/sarek-compile.md"))
    yield from missing("the flag", [f"--emit {name}" for name in languages], commands)
    variables = find(r'"(SAREK_[A-Z_]*[A-Z])"', read("lib/**/*.cpp", "python/**/*.py"))
    # One that only the page on testing names is for Sarek's own tests.
    manual = read("docs/*.md").replace(read("docs/testing.md"), "")
    yield from missing("the variable", (name for name in variables if name in manual), commands)
    members = find(r'(?:{|emplace_back\()"(\w+)",', read("lib/Compiler/Export/[EM][xa]*.cpp"))
    yield from missing("the manifest's member", [f'"{m}"' for m in members], corpus("json"))


def c_and_cpp():
    c = without_comments(corpus("c"))
    header = without_comments(read("include/Sarek/sarek.h"))
    yield from missing("the C name", find(r"\b[sS]arek[A-Z]\w+", header), c)
    common = find(r"\$((?:error|device|buffer)\w*)", read("lib/Compiler/Library/Interface.cpp"))
    yield from missing("the library's name", [f"shapes_{name}" for name in common], c)

    headers = ("*[a-z][a-z].h", "IR/Dialect.h", "IR/Layout.h", "IR/Types.h", "IR/DerivativeOps.h")
    text = without_comments(read(*(f"include/Sarek/{name}" for name in headers)))
    text = re.sub(r"^private:[\s\S]*?^};", "", text, flags=re.M)
    functions = find(r"^ {0,2}(?!return|if )[\w:][^(=\n]*[ *&](?!sarek)([a-z]\w+)\(", text)
    ops = find(r"^### sarek\.(\w+)", read("docs/reference/ops.md"))
    classes = [op.title().replace("_", "") + "Op" for op in ops]
    # MLIR calls verifyInvariants.
    names = {*functions, *classes} - {"verifyInvariants"}
    yield from missing("the C++ name", names, without_comments(corpus("cpp")))


def keywords_of(function):
    """Those that can be given by keyword, which one before `*args` cannot."""
    parameters = list(inspect.signature(function).parameters.values())
    kinds = [inspect.Parameter.KEYWORD_ONLY]
    if all(parameter.kind != parameter.VAR_POSITIONAL for parameter in parameters):
        kinds.append(inspect.Parameter.POSITIONAL_OR_KEYWORD)
    return {p.name for p in parameters if p.kind in kinds} - {"self"}


def python_names():
    """Each name as the corpus spells it, with its keywords."""
    for prefix, module in (("sk", sarek), ("sk.random", sarek.random)):
        for name in module.__all__:
            value = getattr(module, name)
            yield f"{prefix}.{name}", keywords_of(value) if inspect.isfunction(value) else ()
            if inspect.isclass(value) and not issubclass(value, Exception):
                for member in dir(value):
                    method = getattr(value, member)
                    if not member.startswith("_"):
                        yield (
                            f".{member}",
                            keywords_of(method) if inspect.isfunction(method) else (),
                        )
    yield "sk.jit", keywords_of(sarek.Function)
    # These import packages that may be missing.
    for file in ROOT.glob("python/sarek/[a-z]*.py"):
        for node in ast.parse(file.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.FunctionDef) and node.name[0] != "_" and file.stem != "random":
                arguments = node.args.kwonlyargs + ([] if node.args.vararg else node.args.args)
                yield f"sarek.{file.stem}.{node.name}", {argument.arg for argument in arguments}


def python():
    used = set()
    for node in ast.walk(ast.parse(corpus("py"))):
        if isinstance(node, ast.Attribute):
            used |= {ast.unparse(node), f".{node.attr}"}
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            for name in (ast.unparse(node.func), f".{node.func.attr}"):
                used |= {f"{name}({keyword.arg}=)" for keyword in node.keywords}
    for name, keywords in python_names():
        wanted = {name, *(f"{name}({keyword}=)" for keyword in keywords)}
        yield from (f"the Python name {use}" for use in sorted(wanted - used))


if unused := [*language(), *tools(), *c_and_cpp(), *python()]:
    sys.exit("\n".join(f"the corpus does not use {name}" for name in unused))
