// This program counts its allocations too.
#include "runtime/heap_watch.cpp"
