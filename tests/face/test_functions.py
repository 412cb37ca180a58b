"""`import evenhand`, as someone in a notebook meets it."""

import ast
import doctest
import inspect
import json
import pickle
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pandas as pd
import plotly.graph_objects as go
import pytest

import evenhand as library
from fairness_core.base.errors import InputError, Message, as_flag, option, spelled
from fairness_core.catalogue import commands

ROOT = Path(__file__).parents[2]
COMMANDS = {command.name: command for command in commands()}
FUNCTIONS = [name for name in library.__all__ if inspect.isfunction(getattr(library, name))]
HOSTILE = "<b>$x$</b>"
LOANS = pd.read_csv(library.sample("lending_synthetic")).head(3000).replace({"Female": HOSTILE})
SCORED = {"group": "sex", "score": "revised_score", "label": "repaid"}
LOG = {"group": "gender", "action": "tutorial", "reward": "score", "reward_range": (0, 10)}
EVENTS = {"person": "person", "time": "arrested", "group": "group", "label": "convicted", "feature": "age"}
CALLS = {
    "audit": (LOANS, SCORED | {"threshold": 0.5, "group": ["sex", "ethnicity", "district"]}),
    "compare": (LOANS, SCORED | {"threshold": 0.5, "score": ["revised_score", "established_score"]}),
    "scores": (LOANS, SCORED),
    "certify": (LOANS, SCORED | {"require": "tpr=80"}),
    "subgroups": (LOANS, SCORED | {"threshold": 0.5, "group": ["sex", "ethnicity"], "metric": "tpr"}),
    "explain": (LOANS, SCORED | {"threshold": 0.5}),
    "train": (LOANS, {"group": "sex", "label": "repaid", "require": "tpr=80"}),
    "amounts": (LOANS, {"group": ["sex", "ethnicity"], "amount": "income", "control": "age"}),
    "classes": (LOANS, {"group": "ethnicity", "prediction": "sex"}),
    "monitor": (LOANS.assign(wave=LOANS.index // 500), SCORED | {"threshold": 0.5, "period": "wave"}),
    "query": ("loans", SCORED),
    "history": (
        pd.read_csv(library.sample("histories_synthetic")).head(600),
        EVENTS | {"window": [0, 1], "repeats": 1, "jobs": 1},
    ),
    "safe": (library.sample("tutoring_synthetic"), LOG),
    "bandits": (library.sample("tutoring_synthetic"), LOG | {"runs": 5, "rows": 300}),
    "apply": (LOANS, {"rule": {"arms": [HOSTILE], "tree": {"serve": {HOSTILE: 1}}}}),
    "rescue": ("price", {"budget": 2}),
}


@cache
def result_of(name):
    source, options = CALLS[name]
    return getattr(library, COMMANDS[name].function_name)(source, **options)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_result_prints_briefly_and_has_a_table_and_a_chart(name):
    result = result_of(name)
    assert 100 < len(repr(result)) < 4500
    assert str(result) == repr(result)
    assert "<table" in result._repr_html_() or result.to_frame().empty
    assert HOSTILE not in result._repr_html_()
    assert isinstance(result.to_frame(), pd.DataFrame)
    assert isinstance(figure := result.plot(), go.Figure)
    assert HOSTILE not in figure.to_json()
    assert figure.data or name in ("query", "subgroups")


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"rescue"}))  # a Problem holds its solver
def test_a_result_can_be_pickled(name):
    assert pickle.loads(pickle.dumps(result_of(name))).to_dict() == result_of(name).to_dict()


def test_the_printed_scores_follow_the_options_or_say_that_they_do_not():
    printed = repr(library.audit_scores(LOANS, **SCORED, require={"ppv": 99, "fpr": 99}, min_size=1495))
    assert "PPV BPS" in printed and "not 'fpr'" in " ".join(printed.split())
    assert "are large enough" in printed


@pytest.mark.parametrize("name", ["audit", "compare", "certify", "train"])
def test_a_required_bps_that_looks_like_a_ratio_is_warned_of(name):
    source, options = CALLS[name]
    result = COMMANDS[name].function(source, **options | {"require": {"fpr": 0.8}})
    assert any("If you meant a ratio, give 80." in warning for warning in result.warnings)


def test_the_frame_of_an_audit_is_fairlearns():
    from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate

    metrics, decided = (
        {"fpr": false_positive_rate, "selection_rate": selection_rate},
        LOANS.revised_score >= 0.5,
    )
    theirs = MetricFrame(
        metrics=metrics, y_true=LOANS.repaid, y_pred=decided * 1, sensitive_features=LOANS.sex
    )
    ours = result_of("audit").to_frame().query("by == 'sex'").set_index("group")
    pd.testing.assert_frame_equal(ours[list(metrics)].sort_index(), theirs.by_group, check_names=False)


def test_the_gravest_finding_is_printed_first():
    loans = library.sample("lending_synthetic")
    result = library.audit(loans, group=["sex", "ethnicity"], score="established_score", threshold=0.5)
    assert result.audits[0].parity["selection_rate"].verdict == "meets"
    assert repr(result).startswith("By ethnicity")


def test_no_solution_found_gives_no_thresholds():
    result = library.certify(LOANS, **SCORED, require="tpr=99.9")
    assert repr(result).startswith("No Solution Found")
    assert result.candidate and result.to_frame().empty


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_documents_its_parameters_and_has_an_example_that_runs(name):
    function = getattr(library, name)
    text = inspect.getdoc(function)
    assert "\nReturns\n---" in text
    described = text.partition("\nParameters\n---")[2]
    names = {one.strip(" *") for line in described.splitlines() for one in line.split(" : ")[0].split(",")}
    assert set(inspect.signature(function).parameters) <= names
    examples = doctest.DocTestParser().get_doctest(text, {}, name, None, None)
    failed, tried = doctest.DocTestRunner().run(examples)
    assert (failed, tried > 1) == (0, True)
    assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize("name", COMMANDS)
def test_every_keyword_is_a_flag(name, evenhand, capsys):
    with pytest.raises(SystemExit):
        evenhand(name, "--help")
    _, *keywords, _ = inspect.signature(COMMANDS[name].function).parameters
    assert {as_flag(keyword, None) for keyword in keywords} <= set(capsys.readouterr().out.split())


def test_a_misspelt_keyword_is_named_with_the_likely_one():
    with pytest.raises(InputError, match=r"'min_sise' in audit\. Did you mean 'min_size'\?") as caught:
        library.audit(LOANS, **SCORED, min_sise=3)
    assert isinstance(caught.value, TypeError)


@pytest.mark.parametrize(
    ("options", "in_python", "as_a_command"),
    [
        ({"score": "revised_score"}, "Give `threshold=`:", "Give --threshold:"),
        ({"prediction": "repaid", "require": "fpr=80"}, "Give `label=`.", "Give --label."),
        ({"prediction": "repaid", "min_share": 2}, "min_share is '2'", "--min-share is '2'"),
    ],
)
def test_an_error_speaks_of_keywords_in_python_and_flags_in_a_command(
    options, in_python, as_a_command, evenhand
):
    with pytest.raises(InputError) as caught:
        library.audit(LOANS, group="sex", **options)
    assert in_python in str(caught.value) and "--" not in str(caught.value)
    flags = [f"{as_flag(name, None)}={value}" for name, value in options.items()]
    assert as_a_command in evenhand("audit", library.sample("lending_synthetic"), "--group=sex", *flags)[2]


def test_no_message_in_the_core_has_a_flag_written_out():
    flags = {as_flag(name, None) for command in COMMANDS.values() for name in command.keywords}
    written = [
        (file.name, node.value)
        for file in (ROOT / "fairness_core").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and "Examples\n" not in node.value
        if flags & set(re.findall(r"(?<![`\"])--[a-z-]+", node.value))
    ]
    assert written == []


def test_a_message_is_plain_text_in_json_and_keeps_its_mentions_across_processes():
    error = pickle.loads(
        pickle.dumps(InputError("Column '--label' is odd.", f"Give {option('last', 'drop')}."))
    )
    assert json.dumps(error.cure) == "\"Give `last='drop'`.\""
    assert spelled(Message(error.cure), as_flag) == "Give --last drop."
    assert spelled(error.problem, lambda name, value: "a control") == "Column '--label' is odd."


def test_a_plain_audit_imports_no_plotly_streamlit_or_scikit_learn(tmp_path):
    """From a folder whose own modules have the names of ours."""
    for name in ("dashboard", "sample_data"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('this is the user\\'s own')")
    code = f"""
import runpy, sys
sys.path.insert(1, {str(ROOT)!r})
import evenhand
file = evenhand.sample("audit_template")
result = evenhand.audit(file, group="sex", prediction="decision", label="true_label")
print(result, result.to_frame())
sys.argv = ["evenhand", "audit", str(file), "--group", "sex", "--prediction", "decision"]
try:
    runpy.run_module("evenhand", run_name="__main__")
except SystemExit as stop:
    sys.exit(stop.code or sorted({{"plotly", "streamlit", "sklearn"}} & set(sys.modules)) or 0)
"""
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
