"""The works that the derivations cite."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reference:
    """A paper or a book."""

    authors: str
    year: int
    title: str
    link: str

    def __str__(self) -> str:
        return f"{self.authors} ({self.year}), [{self.title}]({self.link})"


def arxiv(authors: str, year: int, title: str, number: str) -> Reference:
    """Return a paper by its number on arXiv."""
    return Reference(authors, year, title, f"https://arxiv.org/abs/{number}")


def doi(authors: str, year: int, title: str, name: str) -> Reference:
    """Return a work by its DOI."""
    return Reference(authors, year, title, f"https://doi.org/{name}")


NEAL = doi("Neal", 1996, "Bayesian Learning for Neural Networks", "10.1007/978-1-4612-0745-0")
WILLIAMS = doi(
    "Williams", 1998, "Computation with Infinite Neural Networks", "10.1162/089976698300017412"
)
RASMUSSEN_WILLIAMS = Reference(
    "Rasmussen and Williams",
    2006,
    "Gaussian Processes for Machine Learning",
    "https://gaussianprocess.org/gpml/",
)
CHO_SAUL = Reference(
    "Cho and Saul",
    2009,
    "Kernel Methods for Deep Learning",
    "https://papers.nips.cc/paper/3628-kernel-methods-for-deep-learning",
)
HE = arxiv(
    "He, Zhang, Ren and Sun",
    2015,
    "Delving Deep into Rectifiers: Surpassing Human-Level Performance on ImageNet Classification",
    "1502.01852",
)
POOLE = arxiv(
    "Poole, Lahiri, Raghu, Sohl-Dickstein and Ganguli",
    2016,
    "Exponential Expressivity in Deep Neural Networks through Transient Chaos",
    "1606.05340",
)
SCHOENHOLZ = arxiv(
    "Schoenholz, Gilmer, Ganguli and Sohl-Dickstein",
    2017,
    "Deep Information Propagation",
    "1611.01232",
)
LEE_2018 = arxiv(
    "Lee, Bahri, Novak, Schoenholz, Pennington and Sohl-Dickstein",
    2018,
    "Deep Neural Networks as Gaussian Processes",
    "1711.00165",
)
MATTHEWS = arxiv(
    "Matthews, Rowland, Hron, Turner and Ghahramani",
    2018,
    "Gaussian Process Behaviour in Wide Deep Neural Networks",
    "1804.11271",
)
JACOT = arxiv(
    "Jacot, Gabriel and Hongler",
    2018,
    "Neural Tangent Kernel: Convergence and Generalization in Neural Networks",
    "1806.07572",
)
LEE_2019 = arxiv(
    "Lee, Xiao, Schoenholz, Bahri, Novak, Sohl-Dickstein and Pennington",
    2019,
    "Wide Neural Networks of Any Depth Evolve as Linear Models Under Gradient Descent",
    "1902.06720",
)
CHIZAT = arxiv(
    "Chizat, Oyallon and Bach", 2019, "On Lazy Training in Differentiable Programming", "1812.07956"
)
NOVAK = arxiv(
    "Novak et al.",
    2019,
    "Bayesian Deep Convolutional Networks with Many Channels are Gaussian Processes",
    "1810.05148",
)

#: The two texts whose figures the cards reproduce, by the first word of a card's `source`.
SOURCES = {
    "Figure": "Figure numbers are those of the tutorial [Neural Network Gaussian Processes]"
    "(https://rbcborealis.com/research-blogs/neural-network-gaussian-processes/), on the research "
    "blog of RBC Borealis (2024). The pictures are computed here.",
    "pyTAGI": "Cards marked pyTAGI follow the page “Activation functions” in the documentation of "
    "[pyTAGI](https://github.com/lhnguyen102/cuTAGI), whose closed forms are Lucas Alric's.",
}
