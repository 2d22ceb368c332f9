// Every definition of the runtime.
#pragma once

#include "sinew/runtime/blas.ipp"
#include "sinew/runtime/device.ipp"
#include "sinew/runtime/devices.ipp"
#include "sinew/runtime/interop.ipp"
#include "sinew/runtime/launch.ipp"
#include "sinew/runtime/memory.ipp"
#include "sinew/runtime/profiler.ipp"
#include "sinew/runtime/settings.ipp"
