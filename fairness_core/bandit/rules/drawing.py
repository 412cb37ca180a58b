"""A rule drawn as a tree, from left to right."""

from itertools import count

from fairness_core.bandit.labels import shortened
from fairness_core.bandit.rules.rule import Node, Rule
from fairness_core.bandit.rules.words import answer, in_words, served
from fairness_core.render import theme
from fairness_core.render.blocks import Chart
from fairness_core.render.labels import tick
from fairness_core.render.theme import Figure, figure, translucent
from fairness_core.render.traces import Trace, caption, line

_WIDTH = 16


def tree_chart(rule: Rule, title: str, label: str = "") -> Chart:
    note = (
        "If no branch fits a person, for example because a value is new, that person gets "
        f"{served(rule.otherwise, label)}."
    )
    return Chart(title, lambda: _tree(rule, label), f"A tree: {in_words(rule, label)}.", note)


def _tree(rule: Rule, label: str) -> Figure:
    rows, boxes, x, y = count(), list[Trace](), list[float | None](), list[float | None]()
    depth = max(len(path) for path, _ in rule.tree.walk())

    texts = [node.feature or served(node.serve, label) for _, node in rule.tree.walk()]
    texts += [answer(path[-1][1]) for path, _ in rule.tree.walk() if path]
    short = shortened(texts, 2 * _WIDTH + 4)

    def box(text: str, at: tuple[float, float], colour: str) -> None:
        look: Trace = {"bgcolor": colour, "borderpad": 5, "font": {"size": 14, "color": "#FFFFFF"}}
        boxes.append(caption(tick(short[text], _WIDTH), *at, **look))

    def place(node: Node, level: int) -> tuple[float, float]:
        if not node.branches:
            at = depth, float(next(rows))
            box(served(node.serve, label), at, "#5B6370" if node.serve == rule.otherwise else "#00785A")
            return at
        ends, fork = [place(branch, level + 1) for branch in node.branches], level + 0.3
        middle = (ends[0][1] + ends[-1][1]) / 2
        for branch, (across, down) in zip(node.branches, ends, strict=True):
            x.extend([level, fork, fork, across, None])
            y.extend([middle, middle, down, down, None])
            said = tick(short[answer(branch)], _WIDTH + 2 + 24 * int(across - level - 1))
            boxes.append(
                caption(said, fork, down, xanchor="left", yanchor="bottom", xshift=3, font={"size": 13})
            )
        box(node.feature or "", (level, middle), "#17669A")
        return level, middle

    place(rule.tree, 0)
    leaves, hidden = next(rows), {"visible": False, "fixedrange": True}
    return figure(
        [line(x, y, translucent(theme.GREY, 0.8), width=2, hoverinfo="skip")],
        height=30 + 52 * leaves,
        showlegend=False,
        annotations=boxes,
        margin={"l": 0, "r": 0, "t": 0, "b": 0, "autoexpand": False},
        xaxis=hidden | {"range": [-0.3, depth + 0.3]},
        yaxis=hidden | {"range": [leaves - 0.5, -0.9]},
    )
