"""The seeded inputs of the benchmark. Run as: python3 -m workloads OUT_DIR"""
