"""Every kind of feature that can be asked for by name."""

from coartic.features.kinds.formants import Formants
from coartic.features.kinds.mfcc import Mfcc
from coartic.features.kinds.tracks import Tracks
from coartic.features.recipe import Kind

# Where two offer a channel of one name, the first is meant. By default the first that a study's
# tokens allow is used.
KINDS: dict[str, Kind] = {"ema": Tracks(), "mfcc": Mfcc(), "formants": Formants()}
