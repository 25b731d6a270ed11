"""The network with one hidden layer, whose units are independent of each other."""

from typing import NamedTuple

from nngp_core._errors import Refusal
from nngp_core.activations.base import Activation
from nngp_core.layers.base_network import BaseNetwork, require_network
from nngp_core.layers.dense import Dense
from nngp_core.layers.elementwise import Elementwise


class Shallow(NamedTuple):
    """The three layers of a network with one hidden layer."""

    hidden: Dense
    activation: Activation
    output: Dense


def require_shallow(network: BaseNetwork, why: str) -> Shallow:
    """Return the network's layers, or refuse it with the reason `why` no other will do."""
    require_network(network)
    match network._layers():
        case Dense() as hidden, Elementwise(activation), Dense() as output:
            return Shallow(hidden, activation, output)
    raise Refusal(f"the network must have one hidden layer (Dense, an activation, Dense): {why}")
