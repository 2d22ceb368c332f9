// Two uses of Sinew, built apart: as translation units, or as shared libraries.
#pragma once

[[gnu::visibility("default")]] float sum_of_squares();
[[gnu::visibility("default")]] bool has_launched();
