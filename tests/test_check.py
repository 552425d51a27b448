import pytest
from hypothesis import given
from hypothesis import strategies as st

from researcher import check_claim
from researcher.results import Page
from researcher.retrieve.figures import figures
from researcher.retrieve.language import language, language_of
from researcher.retrieve.passages import blocks, page_sentences, split_sentences
from researcher.verify.strict import check_strictly

SOURCE = """The Halden bridge opened on 4 March 1998 and is 1,200 metres long.
It cost $45 million, while the Torvik tunnel cost $80 million.
The bridge does not carry trains. Lorries pay a higher toll than cars.
Nordbygg bought Fjellstad in 2003. Its designer, Ingrid Solheim, called it "a ribbon of steel".
The Halden bridge is longer than the Torvik tunnel."""


@pytest.mark.parametrize(
    "claim",
    [
        "The Halden bridge is 1200 metres long.",
        "The Halden bridge is 1.2 thousand meters long.",
        "The Halden bridge opened in March 1998.",
        "The Torvik tunnel cost 80 million dollars.",
        "The bridge doesn't carry trains.",
        "Fjellstad was bought by Nordbygg in 2003.",
        'Ingrid Solheim called it "a ribbon of steel".',
    ],
)
def test_supported(claim):
    result = check_claim(claim, SOURCE)
    assert result.verdict == "supported", result.reason
    assert result.quotes and all(quote in SOURCE for quote in result.quotes)


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("The Halden bridge is 1,300 metres long.", "1,300 metres is not"),
        ("The Halden bridge is 1,200 feet long.", "1,200 feet is not"),
        ("The Halden bridge opened on 4 April 1998.", "April"),
        ("The Torvik tunnel cost $45 million.", "of something else"),
        ("The Torvik tunnel cost $80 billion.", "is not"),
        ("The Halden bridge opened in 2003.", "2003"),
        ("The bridge carries trains.", "denies"),
        ("The Halden bridge is not 1,200 metres long.", "doesn't deny"),
        ("Lorries pay a lower toll than cars.", "opposite"),
        ("The Torvik tunnel is longer than the Halden bridge.", "other way round"),
        ("Fjellstad bought Nordbygg in 2003.", "other way round"),
        ('Its designer, Astrid Solheim, called it "a ribbon of steel".', "Astrid"),
        ('Ingrid Solheim called it "a steel ribbon".', "quotation"),
        ("Penguins huddle for warmth.", "no source"),
    ],
)
def test_not_supported(claim, reason):
    result = check_claim(claim, SOURCE)
    assert result.verdict != "supported" and reason in result.reason


@pytest.mark.parametrize(
    ("claim", "source", "passes"),
    [
        ("Vega 1 was launched in 1958.", "In 1958, months after the launch of Vega 1, Peru launched a probe.", False),
        ("Peru launched a probe in 1958.", "In 1958, months after the launch of Vega 1, Peru launched a probe.", True),
        ("Hertz charges $10 a day.", "Unlike Hertz, the firm charges $10 a day.", False),
        ("Vega 1 was launched in 1957.", "After Vega 1 was launched on May 4, 1957, Peru built a probe.", True),
        ("Ada Holm took office in 1861.", "After Ada Holm won the vote, she took office in 1861.", True),
    ],
)
def test_a_name_in_an_aside_does_not_get_the_sentences_figure(claim, source, passes):
    assert (check_claim(claim, source).verdict == "supported") == passes


RENTALS = """Enterprise scored best for customer satisfaction.
Prices vary by season.
Airports add a surcharge.
Hertz matches any lower price for the same car.
Cars are cleaned daily.
Tanks are filled.
Avis has high rental fees overall, but compared with its rivals its child seats are cheap.
It is thought that Sixt began in Munich.
Alamo washed its cars at the large and busy central depot beside the Tampa airport terminal for the last time.
Online booking has together with kiosks halved the queues.
Myth: airport branches charge double."""


@pytest.mark.parametrize(
    ("claim", "passes"),
    [
        ("Enterprise scored best for customer satisfaction, while Hertz matches any lower price.", True),
        ("Enterprise scored best for satisfaction and matches any lower price for the same car.", False),
        ("Enterprise scored best for customer satisfaction, and matches any lower price for the same car.", False),
        ("Avis has high rental fees overall compared with its rivals for child seats.", False),
        ("Hertz matches any lower price for the same limousine.", False),
        ("Sixt began in Munich.", False),
        ("Alamo, which washed its cars at the depot beside Tampa airport terminal, ceased operations.", False),
        ("Online booking has halved the queues.", False),
        ("Airport branches charge double.", False),
        ("It is thought that Sixt began in Munich.", True),
    ],
)
def test_a_models_sentence_may_not_splice_two_statements(claim, passes):
    shown = page_sentences(Page("", "", RENTALS), language("en"))
    assert (check_strictly(claim, shown, language("en")).verdict == "supported") == passes


def test_other_languages():
    assert check_claim("Мост открыли в 1998 году.", "Этот мост был открыт в 1998 году.").verdict == "supported"
    assert check_claim("大桥于1999年开通。", "这座大桥于1998年开通。").verdict != "supported"
    assert check_claim("Die Brücke ist 1200 Meter lang.", "Die Brücke ist 1.200 Meter lang.").verdict == "supported"


@given(st.integers(1000, 10**9))
def test_spellings_of_a_number_agree(number):
    spellings = [f"{number}", f"{number:,}", f"{number // 1000}.{number % 1000:03} thousand"]
    assert [[figure.value for figure in figures(f"about {text} people", language("en"))] for text in spellings] == [
        [number]
    ] * 3


@given(st.text(), st.text())
def test_any_text_can_be_checked(claim, source):
    assert 0 <= check_claim(claim, source).score <= 1


@given(st.lists(st.sampled_from(["Dr. ", "A", "b", ". ", "? ", "。", "3.5", "\n", "# ", "| x ", "- ", "word " * 300])))
def test_sentences_are_word_for_word(pieces):
    page = Page("", "", "".join(pieces))
    flat = " ".join(page.text.split())
    assert all(sentence.text in flat for sentence in page_sentences(page, language("en")))
    assert all(len(block.text) <= 2000 for block in blocks(page))


def test_sentence_ends():
    text = "Dr. J. Smith paid $3.50 in the U.S. today. Was it fair? Yes. 好。很好"
    assert split_sentences(text) == [
        "Dr. J. Smith paid $3.50 in the U.S. today.",
        "Was it fair?",
        "Yes.",
        "好。",
        "很好",
    ]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Who was Frédéric Chopin?", "en"),
        ("Keychron K2 weight", "en"),
        ("Wann wurde die Brücke gebaut?", "de"),
        ("¿Quién fundó la ciudad?", "es"),
        ("Когда основана компания IBM?", "ru"),
        ("NASA 是哪一年成立的？", "zh"),
    ],
)
def test_language_of_a_question(text, code):
    assert language_of(text).code == code
