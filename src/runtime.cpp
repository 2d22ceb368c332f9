// The runtime's definitions, built once for sinew::compiled.
#include "sinew/runtime/runtime.ipp"
