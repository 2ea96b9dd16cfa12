# Frozen: a run that fails, with a refusal in its results. Do not edit.
version: 1
sweep_gate: true
steps: [{move_forward: 0.5}, {move_forward: 5}]
