"""The words and symbols that mean the same on every page. A lesson adds its own in `terms`."""

from nngp_dashboard.page.terms import Term

GLOSSARY = (
    # Networks.
    Term(
        "neural network",
        "A function built from layers of units. Each unit adds up its inputs, with weights, and "
        "bends the sum.",
    ),
    Term(
        "unit",
        "One neuron. It multiplies its inputs by weights, adds a bias, and passes the sum through "
        "the activation.",
        r"[Hh]idden\sunits?",
    ),
    Term(
        "training",
        "Adjusting a network's weights, step by step, until its outputs fit the examples.",
        "[Tt]rained",
    ),
    Term("weight", "A number by which a unit multiplies one of its inputs."),
    Term("bias", "A number that a unit adds to its sum, whatever the input.", "[Bb]iases"),
    Term(
        "activation",
        "The fixed function φ with which every unit bends its sum; also the value h that comes "
        "out. The usual one, ReLU, is flat below 0 and a straight ramp above.",
    ),
    Term("preactivation", "A unit's weighted sum z, before the activation bends it."),
    Term("ReLU", "The activation max(z, 0): flat for negative z, then a straight ramp."),
    Term("tanh", "An S-shaped activation that levels off at −1 and at 1."),
    Term("GELU", "A ReLU with a rounded corner, common in transformers."),
    Term(
        "hidden layer",
        "A row of units between input and output, each fed by the whole row before it. Their "
        "number L is the network's depth.",
        r"[Hh]idden\slayers\sL",
    ),
    Term(
        "width",
        "The number D of units in each hidden layer. Infinite width is the limit as D grows.",
        r"[Ii]nfinite\swidth|[Ii]nfinitely\swide",
    ),
    Term(
        "limit",
        "What a quantity settles on as a number grows without end. Here that number is the width, "
        "unless another is named.",
    ),
    Term(
        "σ<sub>ω</sub>",
        "The standard deviation with which weights are drawn. Larger weights make larger, steeper "
        "functions. Papers often quote its square.",
        r"\$\\sigma_\\omega\$|Weight scale σ<sub>ω</sub>",
    ),
    Term(
        "σ<sub>β</sub>",
        "The standard deviation with which biases are drawn. Larger biases spread the bends "
        "further from x = 0, and shift whole functions up or down.",
        r"\$\\sigma_\\beta\$|Bias scale σ<sub>β</sub>",
    ),
    # Probability.
    Term(
        "Gaussian",
        "Normally distributed, with the bell curve. Several numbers are jointly Gaussian if every "
        "weighted sum of them is.",
        r"jointly\sGaussian|Gaussians",
    ),
    Term(
        "standard deviation",
        "The typical distance of a random number from its mean; sd for short. A Gaussian falls "
        "within 2 sd of its mean 95% of the time.",
        "sd",
    ),
    Term("variance", "The square of the standard deviation."),
    Term(
        "probability density",
        "The height of a distribution's curve. The area under a stretch of it is the chance of a "
        "value in that stretch.",
        "[Dd]ensity",
    ),
    Term("independent", "Said of random numbers if knowing one tells nothing about the others."),
    Term(
        "covariance",
        "How two random numbers move together: the average product of their distances from their "
        "means. It is positive if they tend to be high together.",
        "covary|cov",
    ),
    Term(
        "correlation",
        "A covariance divided by both standard deviations. It is 1 for numbers that move as one, "
        "0 for unrelated ones, and −1 for opposites.",
        "correlated",
    ),
    Term(
        "standard error",
        "How far an estimate from random draws typically lies from the truth. A ± after a "
        "number is one of them, and a gap of up to two is ordinary luck.",
        r"(?<=[\d%]\s)±(?=\s\d)(?!\s2\ssd)",
    ),
    Term("Monte Carlo", "Estimating an average by drawing at random many times."),
    Term("moment", "An average that describes a distribution, such as its mean or its variance."),
    Term(
        "excess kurtosis",
        "How much heavier a distribution's tails are than a Gaussian's: the mean fourth power of "
        "the standardised value, minus 3.",
        "[Kk]urtosis",
    ),
    Term("sample", "One random draw: a number, or a whole function."),
    Term(
        "seed",
        "The number that fixes all random draws, so that a link shows everybody the same picture.",
    ),
    # Processes.
    Term(
        "Gaussian process",
        "A random function whose values, at any inputs you pick, are jointly Gaussian. A mean and "
        "a kernel describe it completely.",
        r"Gaussian\sprocesses|GP",
    ),
    Term(
        "kernel",
        "The function k(x, x′) that gives the covariance of a random function's values at two "
        "inputs: how much one value tells about the other.",
    ),
    Term(
        "NNGP",
        "Neural network Gaussian process: the Gaussian process that a network with random weights "
        "becomes at infinite width.",
    ),
    Term(
        "NTK",
        "Neural tangent kernel, Θ(x, x′): how far the output at x moves when a step of training "
        "corrects the output at x′.",
        r"(?:[Nn]eural\s)?[Tt]angent\skernel(?:\s\(NTK\))?",
    ),
    Term(
        "RBF",
        "Radial basis function, the textbook kernel: a bell curve in the distance between two "
        "inputs. Its functions are smooth, and equally wiggly everywhere.",
        r"RBF\skernel",
    ),
    Term("length scale", "The distance ℓ over which a random function changes appreciably."),
    Term(
        "stationary",
        "Said of a kernel that depends only on the distance between two inputs, not on where they "
        "are.",
    ),
    Term(
        "prior", "The functions thought possible before any data are seen, and how likely each is."
    ),
    Term(
        "posterior",
        "What is left of the prior once data are seen: each function counts by how well it fits "
        "them.",
    ),
    Term(
        "Bayes' rule",
        "The rule for learning from data: multiply the prior probability of each function by the "
        "probability that it gives the data, and rescale.",
        "Bayesian|Bayes",
    ),
    Term(
        "conditioning",
        "Keeping only the outcomes that agree with what was observed.",
        "[Cc]onditional|[Cc]onditioned",
    ),
    Term("observation", "One data point: an input x, and the output y measured there with noise."),
    Term(
        "function ± 2 sd",
        "The band in which the unknown function lies with a chance of 95%: two standard deviations "
        "(sd) to each side of the mean.",
    ),
    Term(
        "observation ± 2 sd",
        "The band in which a new measurement would fall with a chance of 95%. It is wider than the "
        "function's, by the noise.",
    ),
    Term("regression", "Predicting a number from an input, given examples of both."),
    Term(
        "σ<sub>n</sub>",
        "The standard deviation of the error in each observation. At 0 the function must pass "
        "through every point.",
        r"\$\\sigma_n\$|Noise σ<sub>n</sub>",
    ),
    Term(
        "σ<sub>p</sub>",
        "A factor on every function of the prior: it changes their size, not their shape.",
        r"\$\\sigma_p\$|Signal σ<sub>p</sub>",
    ),
    Term(
        "evidence",
        "The probability density that the prior gave to the data before seeing them. Higher is "
        "better; in its logarithm, a lead of 2 is a factor of about 7.",
        r"[Ll]og\sevidence",
    ),
    Term(
        "jitter",
        "A trace of extra noise, added when rounding errors would otherwise leave the equations "
        "without a solution.",
    ),
    # Depth and learning.
    Term(
        "χ<sub>1</sub>",
        "The factor by which one layer multiplies the squared distance between two nearly equal "
        "inputs. Below 1 they merge (order); above 1 they part (chaos).",
        r"\$\\chi_1\$|χ₁",
    ),
    Term(
        "critical line",
        "The scales of weights and biases at which a layer neither shrinks nor stretches small "
        "differences: the edge between order and chaos.",
        r"critical\s(?:point|scale)",
    ),
    Term(
        "chaos",
        "Each layer pulls nearly equal inputs further apart, until their outputs are as unlike as "
        "any others.",
        "[Cc]haotic",
    ),
    Term(
        "gradient descent",
        "Training by many small steps, each of which moves every weight in the direction that "
        "lowers the loss fastest.",
    ),
    Term("gradient", "How fast an output changes with each weight. Training steers by it."),
    Term("loss", "The error on the training data, which training tries to lower."),
    Term(
        "eigenvalue",
        "The factor by which a kernel stretches one of its own patterns, an eigenvector. A large "
        "one marks a pattern that is expected, and learnt quickly.",
        "[Ee]igenvectors?",
    ),
    Term(
        "held out",
        "Kept from the model while it learns, to test it fairly afterwards.",
        r"[Hh]eld-out|test\sset",
    ),
    Term("one-hot", "A class written as one number for each class: high for its own, else low."),
    Term(
        "convolution",
        "A layer that applies the same small filter at every place in an image.",
        "[Cc]onvolutional",
    ),
    Term(
        "TAGI",
        "Tractable approximate Gaussian inference: learning that keeps one mean and one variance "
        "for each weight, and updates them by formula.",
    ),
)
