# sb3-contrib's MaskablePPO("MultiInputPolicy", env), with every setting at its default.
algorithm: sb3_contrib:MaskablePPO
steps: 100000
envs: 1
settings: {}
