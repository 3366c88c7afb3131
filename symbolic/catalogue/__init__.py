"""The declarations that ship with bregkit, written as any user would."""

from bregkit.symbolic.catalogue.kernels import *  # noqa: F403
from bregkit.symbolic.catalogue.matrices import *  # noqa: F403
from bregkit.symbolic.catalogue.multivariate import *  # noqa: F403
from bregkit.symbolic.catalogue.separable import *  # noqa: F403
