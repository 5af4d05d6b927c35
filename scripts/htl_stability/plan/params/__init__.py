"""What the planner tells each stage: a `Params` dataclass in a module named for the stage.

`env` names the stage's environment in envs/. Every field enters the job's digest, but for those
marked `compare=False`, which cannot change the result.
"""
