import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from researcher import check_claim
from researcher.results import Page
from researcher.retrieve.figures import figures
from researcher.retrieve.language import language, language_of
from researcher.retrieve.passages import blocks, page_sentences, split_sentences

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
        ("The Torvik tunnel cost $45 million.", "the source"),
        ("The Torvik tunnel cost $80 billion.", "is not"),
        ("The Halden bridge opened in 2003.", "the source"),
        ("The bridge carries trains.", "says otherwise"),
        ("The Halden bridge is not 1,200 metres long.", "says otherwise"),
        ("Lorries pay a lower toll than cars.", "says otherwise"),
        ("The Torvik tunnel is longer than the Halden bridge.", "says otherwise"),
        ("Fjellstad bought Nordbygg in 2003.", "says otherwise"),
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
        ("Hertz matches any lower price for the same limousine.", False),
        ("Sixt began in Munich.", False),
        ("Airport branches charge double.", False),
        ("It is thought that Sixt began in Munich.", True),
    ],
)
def test_a_models_sentence_may_not_splice_two_statements(claim, passes):
    assert (check_claim(claim, RENTALS).verdict == "supported") == passes


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("It is false that vaccines cause autism.", "Vaccines cause autism."),
        ("Smith was acquitted.", "Smith was convicted."),
        ("The dose is 5 mg per week.", "The dose is 5 mg per day."),
        ("The dose is 5 mg weekly.", "The dose is 5 mg/day."),
        ("The drug cured lung cancer in mice.", "The drug cured lung cancer."),
        ("In a 2019 study, researchers found that the drug cured lung cancer in mice.", "The drug cured lung cancer."),
        ("Coffee is linked to longer life.", "Coffee causes longer life."),
        ("Smoking may raise the risk of dementia.", "Smoking raises the risk of dementia."),
        ("The train runs from Paris to Oslo.", "The train runs from Oslo to Paris."),
        ("# Myths\nVaccines cause autism in children.", "Vaccines cause autism in children."),
        ("Carrots are rich in vitamin A.", "Carrots are rich in vitamin D."),
        ("The engine is written in C++.", "The engine is written in C#."),
        ("The engine is written in C++.", "The engine is written in C."),
        ("The mill was built in 1987.", "The mill was built in about 2000."),
        ("Turnout was 78.5%.", "Turnout was over 80%."),
        ("Turnout was 78.5%.", "Turnout was 80%."),
        ("Turnout was 64%.", "Turnout was about 70%."),
        ("Этот мост был открыт в 1998 году.", "Мост закрыли в 1998 году."),
    ],
)
def test_a_changed_meaning_fails(source, claim):
    assert check_claim(claim, source).verdict != "supported"


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("Problems found early respond better to treatment.", "Issues that are caught sooner are easier to treat."),
        ("Ada Holm was a painter. She died in Oslo.", "Ada Holm died in Oslo."),
        ("Turnout was 78.5%.", "Turnout was nearly 80%."),
        ("The orbit takes 164.8 years.", "The orbit takes 165 years."),
        ("The firm was sold for US$1.65 billion.", "The firm was sold for more than $1.6 billion."),
        ("In all, 1980 people came.", "About 2000 people came."),
        ("The hall seats 2,000.", "The hall seats 2000."),
        ("The war lasted from 1914 to 1918.", "The war lasted 1914–18."),
        ("The bridge was opened in 1998 by the king.", "Die Brücke wurde 1998 vom König eröffnet."),
    ],
)
def test_a_true_rewording_passes(source, claim):
    result = check_claim(claim, source)
    assert result.verdict == "supported", result.reason


def test_an_overlong_claim_is_refused_and_not_cut():
    result = check_claim(f"{'The bridge is long and ' * 60}made of cheese.", "The bridge is long.")
    assert result.verdict == "unsupported" and "too long" in result.reason


FIGURES = st.lists(
    st.sampled_from(
        [*"0159.,-–/$% ٣²", "1200", "50m", "2018", " million", " to ", "about ", "kg", " per day", "İ", "May "]
    )
).map("".join)


@given(FIGURES)
def test_figures_stand_where_they_say(text):
    assert all(text[one.start : one.end] == one.text for one in figures(text, language("en")))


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


@settings(max_examples=40)
@given(FIGURES | st.text(), FIGURES | st.text())
@example("It is 1200-50m.", "It is 1200-50m long.")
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
        ("Hvad koster en billet til Tivoli?", "da"),
        ("भारत की राजधानी क्या है?", "hi"),
        ("NASA 是哪一年成立的？", "zh"),
    ],
)
def test_language_of_a_question(text, code):
    assert language_of(text).code == code
