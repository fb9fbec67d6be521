import pytest

from comix_pl.text.literals import literals, lost_literals

REFUND = "Your refund of Rs 4,999 for order OD12345 will arrive by 5 March."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (REFUND, "4,999 OD12345 5"),
        (
            "@riya_9 see https://a.example/x?y=1, or a.b@c.example!",
            "@riya_9 https://a.example/x?y=1 a.b@c.example",
        ),
        (
            "At 6:30pm on the 21st, 3.5 km, AB-12-X9 and 12/05/2026.",
            "6:30 21 3.5 AB-12-X9 12/05/2026",
        ),
        ("Hi {{first_name}}, {0} of ${total} and %{n}.", "{{first_name}} {0} ${total} %{n}"),
        ("%s has %1$d of %(all)s, or %.2f; $USER", "%s %1$d %(all)s %.2f $USER"),
        ("<b>Go</b><br/> &amp; call सीमा or Иван", "<b> </b> <br/> &amp; सीमा Иван"),
        ("50% discount if a < b and c > d, café", "50%"),
        ("It is -5 or +91 - 4, 5-7, €30 and $20.50.", "-5 +91 4 5-7 €30 $20.50"),
        (
            "See amazon.in, a.example.com/help or my_bill.pdf. Fine.So user_id",
            "amazon.in a.example.com/help my_bill.pdf user_id",
        ),
        (
            "[Go](https://a.in/x) *|NAME|* <code>ls</code>",
            "[ ](https://a.in/x) *|NAME|* <code>ls</code>",
        ),
        ("nice👍🏽 🇮🇳 ❤️ well-known", "👍🏽 🇮🇳 ❤️"),
    ],
)
def test_what_must_be_copied(text, expected):
    assert literals(text) == expected.split()


def test_a_number_within_another_is_lost():
    assert lost_literals("5 or 5 by 6pm", "15 ya 5, 6 baje tak") == ["5"]
