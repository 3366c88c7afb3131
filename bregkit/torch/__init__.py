"""Emitted functions as differentiable PyTorch operators and layers, and mirror descent."""

from bregkit.extras import extra

with extra("torch"):
    from bregkit.torch.descent import MirrorDescent
    from bregkit.torch.functions import Operator as Operator  # stored pickles name it by this path
    from bregkit.torch.functions import wrap
    from bregkit.torch.layers import LabelLoss, SimplexMap

__all__ = ["LabelLoss", "MirrorDescent", "SimplexMap", "wrap"]
