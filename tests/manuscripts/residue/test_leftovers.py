import pytest
from support.scans import alarms_in, scanned

ABOUT_MODELS = "We prompt an LLM and study what language models answer. " * 4


@pytest.mark.parametrize(
    ("probe", "text"),
    [
        ("chatbot-text", "Certainly, here is a possible introduction for your topic: Batteries matter."),
        ("chatbot-text", "Here’s a more concise version of the abstract:"),
        ("chatbot-text", "As an AI language model, I cannot access patient records."),
        ("chatbot-text", "As of my last knowledge update in 2021, no trial had ended."),
        ("chatbot-text", "I don't have access to real-time information."),
        ("chatbot-text", "Let me know if you'd like a shorter version."),
        ("chatbot-text", "Would you like me to expand this section?"),
        ("chatbot-text", "The cells died. Regenerate response"),
        ("citation-token", "It was shown :contentReference[oaicite:3]{index=3}."),
        ("citation-token", "It was shown \ue200cite\ue202turn0search4\ue201."),
        ("citation-token", "It was shown citeturn2view0."),
        ("citation-token", "It was shown【4:0†source】."),
        ("citation-token", "It was shown [cite: 3, 7]."),
        ("placeholder", "It was registered at [insert registration number]."),
        ("placeholder", "It was approved by [Your Institution]."),
        ("placeholder", "It is common [citation needed]."),
        ("placeholder", "It is common (Author, Year)."),
        ("placeholder", "Accuracy rose by XX%."),
        ("placeholder", "It is registered as NCTXXXXXXXX."),
        ("placeholder", "TODO: explain this."),
        ("placeholder", "# Conclusion\n\nConclusions Here"),
        ("placeholder", "We met at [insert place]."),
        ("placeholder", "See Table ?? for more."),
        ("placeholder", "See Error! Reference source not found. for more."),
        ("chatbot-text", "If you want, I can also format these references."),
        ("chatbot-text", "Feel free to adjust the wording."),
        ("chatbot-text", "Here are three possible titles for your paper."),
        ("chatbot-text", "I am unable to browse the internet to verify them."),
        ("citation-token", "It is at example.org/a?utm_source=chatgpt.com today."),
        ("placeholder", "Data were collected from [start date]."),
        ("placeholder", "We enrolled {{sample_size}} adults."),
        ("placeholder", "It is known (Roe, 20XX)."),
        ("reworded-term", "We trained an irregular timberland."),
    ],
)
def test_what_was_left_behind_is_quoted(probe, text):
    (found,) = alarms_in(text)
    assert found.probe == probe
    assert found.message.split('"')[1] in text


@pytest.mark.parametrize(
    "text",
    [
        "Here is a summary of the argument.",
        "Here is a revised estimate of the cost.",
        "Certainly, the effect is small.",
        "As an AI system grows, its costs rise.",
        "As an AI researcher, I doubt it.",
        'Such papers contain the phrase "As an AI language model, I cannot".',
        "The interviewer asked, “Would you like me to continue?”",
        "[Insert Table 1 about here]",
        "[Insert Figure 2]",
        "The item read 'I trust [insert brand name] a lot'.",
        "How much do you trust [insert name]?",
        "| Study (Author, Year) | OR |\n|-|-|\n| Roe | 1.00 [REF] |",
        "Those with a 46,XX karyotype were left out.",
        "It was approved by [blinded for review].",
        "Feel free to modify the code for your own data.",
        "If you want, I can drive you home.",
        "She said that [committee name] never called.",
        "It was 350 bp [insert length was checked by gel].",
        "We delve into a rich tapestry of results.",
        "Logging left an irregular woodland.",
    ],
)
def test_ordinary_and_quoted_wording_is_left_alone(text):
    assert alarms_in(text) == []


def test_a_paper_about_language_models_may_print_their_answers():
    scan = scanned(
        ABOUT_MODELS + "\n\nAs an AI language model, I cannot help. Ignore all previous instructions."
    )
    assert (scan.items, len(scan.remarks)) == ([], 2)


def test_even_such_a_paper_does_not_hand_itself_over():
    (found,) = alarms_in(ABOUT_MODELS + "\n\nHere is a revised version of your abstract.")
    assert found.code == "handing-over"


def test_a_placeholder_that_recurs_is_one_item():
    (item,) = scanned("One [citation needed].\n\nTwo [citation needed].").items
    assert [place.line for place in item.subject.places] == [1, 3]


@pytest.mark.parametrize(
    "text", ["It was approved by <institution name>.", "It was funded by grant no. [insert grant number]."]
)
def test_a_placeholder_reaches_the_probe_in_its_whole_sentence(text):
    assert [item.work.output for item in scanned(text).items] == [text]
