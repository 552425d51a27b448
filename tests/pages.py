"""A made-up web about population. The figures are for tests only."""

QUESTION = "When will the world's population start to fall?"
TWO_STEPS = "Where was the director of Blue Harbour born?"
FILM_PAGES = {
    "/film": (
        "Blue Harbour",
        "Blue Harbour is a 1974 drama film directed by Ingrid Valdemar.",
        "The film stars Tomas Rekdal as a fisherman who loses his boat in a storm.",
    ),
    "/valdemar": ("Ingrid Valdemar", "Ingrid Valdemar was born in Kirkenes in 1931.", "She made eleven pictures."),
    "/rekdal": ("Tomas Rekdal", "Tomas Rekdal is an actor who lives in Bergen and keeps bees on his roof."),
}
PAGES = {
    "/peak": (
        "World population outlook",
        "The world's population will start to fall after a peak of 10.3 billion people in 2084.",
        "The world population will fall because fertility has dropped below the replacement level in most countries.",
        "Demographers revise the peak population date every two years as new census counts arrive.",
    ),
    "/fertility": (
        "Fertility rates and world population",
        "The global fertility rate has halved since 1960 and now stands at 2.25 births per woman.",
        "South Korea has the lowest fertility rate in the world, at 0.72 births per woman.",
        "Education for girls and access to contraception lower fertility rates in every region.",
    ),
    "/ageing": (
        "Ageing societies and population decline",
        "Ageing societies spend a growing share of their budgets on pensions and nursing care.",
        "Japan has the oldest population of all ageing societies, with 29% of residents over 65.",
    ),
    "/migration": (
        "Migration flows and population",
        "Migration flows will be the main source of population growth in 52 countries until 2054.",
        "Canada and Australia offset low birth numbers with steady migration flows of skilled workers.",
    ),
    "/china": (
        "China's population decline",
        "China's population began its decline in 2022, when deaths outnumbered births by 850,000.",
        "The one-child policy left China with a shrinking generation of potential mothers.",
    ),
    "/policies": (
        "Birth policies to stop the world population's fall",
        "Birth policies such as Hungary's tax exemptions for mothers have raised births only slightly.",
        "Subsidised childcare is the most effective of the birth policies that governments have tried.",
    ),
    "/africa": (
        "African population growth",
        "African growth will account for most of the population increase of this century.",
        "Nigeria is expected to overtake the United States in population before 2050.",
    ),
    "/bread": (
        "Baking sourdough",
        "A sourdough starter needs flour, water and about seven days on a warm kitchen shelf.",
    ),
}
