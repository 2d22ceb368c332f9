// Every definition that is not a template.
#pragma once

#include "sinew/exec/exec.ipp"
#include "sinew/runtime/runtime.ipp"
