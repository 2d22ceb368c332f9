// Two uses of Sinew, built apart: as translation units, or as shared libraries.
#pragma once

[[gnu::visibility("default")]] float unit_after_a_constant_stream(float value);
[[gnu::visibility("default")]] bool has_launched();
