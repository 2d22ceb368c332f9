// The definitions between the expressions and the runtime, built once for sinew::compiled.
#include "sinew/exec/exec.ipp"
