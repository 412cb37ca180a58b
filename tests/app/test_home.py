from dashboard.home import examples


def test_the_audit_example_gives_propublicas_false_positive_rates():
    chart = examples.audit()
    (bars,) = chart.figure.data
    assert [round(100 * rate, 2) for rate in bars.x] == [44.85, 23.45]
    assert "African-American: 45%; Caucasian: 23%" in chart.alt
    assert "Bias Parity Score is 52" in chart.note


def test_the_safe_learning_example_is_called_synthetic_and_labels_each_bar_with_its_value():
    chart = examples.safe_learning()
    (bars,) = chart.figure.data
    assert "synthetic" in chart.title
    assert [float(text.replace("−", "-")) for text in bars.text] == [round(10 * x, 2) for x in bars.x]
    changes = dict(zip(chart.figure.layout.yaxis.ticktext, bars.x, strict=True))
    assert changes["Ordinary: women"] < 0 < min(changes["Safe: women"], changes["Safe: men"])


def test_the_rescue_example_gives_the_papers_two_and_six():
    chart = examples.rescue()
    assert "Sailor A: 2.04×; Sailor B: 5.96×" in chart.alt
    assert "sailor B needs 2.93 times the reward that sailor A does" in chart.note
