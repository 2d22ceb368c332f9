target_sources(_core PRIVATE bindings.cpp clusters.cpp grnn.cpp maps.cpp neocognitron.cpp
                             perceptron.cpp)
