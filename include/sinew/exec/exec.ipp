// Every definition between the expressions and the runtime.
#pragma once

#include "sinew/exec/gradients.ipp"
#include "sinew/exec/messages.ipp"
#include "sinew/exec/raw_kernel.ipp"
#include "sinew/exec/recorder.ipp"
#include "sinew/exec/statement.ipp"
#include "sinew/exec/storage.ipp"
