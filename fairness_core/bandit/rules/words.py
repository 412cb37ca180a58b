"""A rule in words."""

from collections.abc import Mapping

from fairness_core.bandit.rules.rule import Node, Path, Rule
from fairness_core.base.prose import joined
from fairness_core.render.labels import exactly

_MOST_NAMED = 3


def served(mix: Mapping[str, float] | None, label: str = "") -> str:
    """Describes the arms that are served. `label` names an arm whose name is only a code, such as 1."""
    if mix is None:
        return "the policy that made the log"
    names = {arm: arm if sum(map(str.isalpha, arm)) else f"{label or 'arm'} {arm}" for arm in mix}
    used = sorted((arm for arm in mix if mix[arm] > 0.005), key=lambda arm: -mix[arm])
    if len(used) == 1 and mix[used[0]] >= 0.995:
        return names[used[0]]
    return "a mix of " + joined((f"{mix[arm]:.0%} {names[arm]}" for arm in used), _MOST_NAMED)


def answer(branch: Node) -> str:
    """Returns a branch's condition in words that can follow "is"."""
    if branch.one_of:
        return joined(branch.one_of, _MOST_NAMED + 1, word="or")
    if branch.under is not None:
        return f"under {exactly(branch.under)}"
    return "missing" if branch.at_least is None else f"{exactly(branch.at_least)} or more"


def _where(path: Path) -> str:
    """Describes a path of questions. A later question about a feature replaces an earlier, wider one."""
    asked = {(name, branch.under is None, branch.at_least is None): branch for name, branch in path}
    by_feature: dict[str, list[str]] = {}
    for (name, *_), branch in sorted(asked.items(), key=lambda pair: pair[1].under is not None):
        by_feature.setdefault(name, []).append(answer(branch))
    return " and ".join(f"{name} is {' but '.join(by_feature[name])}" for name in dict(path))


def _paths(node: Node) -> list[tuple[Path, Mapping[str, float] | None]]:
    """Returns the path to each leaf. A path that is the same on both sides of a question skips it."""
    if not node.branches:
        return [((), node.serve)]
    below = [_paths(branch) for branch in node.branches]
    is_two_sided = len(below) == 2 and not any(branch.missing for branch in node.branches)
    shared = [one for one in below[0] if one[0] and one in below[1]] if is_two_sided else []
    return shared + [
        (((node.feature or "", branch), *path), mix)
        for branch, each in zip(node.branches, below, strict=True)
        for path, mix in each
        if (path, mix) not in shared
    ]


def clauses(rule: Rule, label: str = "") -> list[str]:
    """Returns a clause for each arm or mix that the rule serves. The fallback comes last."""
    if rule.tree.serve:
        return [f"{served(rule.tree.serve, label)} for everyone"]
    places: dict[str, list[str]] = {}
    for path, mix in _paths(rule.tree):
        if mix != rule.otherwise:
            places.setdefault(served(mix, label), []).append(_where(path))
    said = [f"{arm} where {', or where '.join(each)}" for arm, each in places.items()]
    return [*said, f"otherwise {served(rule.otherwise, label)}"]


def in_words(rule: Rule, label: str = "") -> str:
    return "; ".join(clauses(rule, label))
