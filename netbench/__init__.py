"""Link models, the virtual network, headless clients, measures and benchmarks."""
