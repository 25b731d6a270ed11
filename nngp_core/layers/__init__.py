"""What a network is made of.

Each layer's file holds its rule at infinite width and its finite random self. An activation, by
name or as an object, is a layer too.

>>> block = Residual(LayerNorm(), Dense(sigma_w=1.4), "gelu", Dense(sigma_w=0.5))
>>> network = Sequential(Dense(), block, block, "relu", Dense())
>>> network.kernel([[1.0, 0.0], [0.0, 1.0]]).shape
(2, 2)
"""

from nngp_core import _pickling
from nngp_core.layers.attention import Attention
from nngp_core.layers.concat import Concat
from nngp_core.layers.conv import Conv
from nngp_core.layers.custom import CustomLayer
from nngp_core.layers.dense import Dense
from nngp_core.layers.dropout import Dropout
from nngp_core.layers.elementwise import Elementwise
from nngp_core.layers.flatten import Flatten
from nngp_core.layers.layer import StackRefusal
from nngp_core.layers.layer_norm import LayerNorm
from nngp_core.layers.pooling import AveragePool, GlobalAveragePool
from nngp_core.layers.product import Product
from nngp_core.layers.residual import Residual
from nngp_core.layers.scale import Scale
from nngp_core.layers.sequential import Sequential

__all__ = [
    "Attention",
    "AveragePool",
    "Concat",
    "Conv",
    "CustomLayer",
    "Dense",
    "Dropout",
    "Elementwise",
    "Flatten",
    "GlobalAveragePool",
    "LayerNorm",
    "Product",
    "Residual",
    "Scale",
    "Sequential",
    "StackRefusal",
]

_pickling.by_public_names(__name__)
