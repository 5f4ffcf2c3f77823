"""Learn to cross a map with Stable-Baselines3: python examples/learn_cross.py [STEPS]"""

import sys

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

from jetfall.lab.env import single_env

OPTIONS = {"assist": True, "ticks_per_step": 8, "seconds": 60}
LEARNING = {"n_steps": 64, "batch_size": 512, "n_epochs": 4, "gamma": 0.95, "learning_rate": 2e-3}
TRAINING_MAPS = [f"random:{seed}" for seed in range(100, 116)]
UNSEEN_MAPS = [f"random:{seed}" for seed in range(1, 9)]


def judge(model, episodes=16):
    env, metres, flags = single_env("cross", maps=UNSEEN_MAPS, **OPTIONS), 0.0, 0
    for seed in range(episodes):
        observation, _ = env.reset(seed=seed)
        terminated = truncated = False
        while not (terminated or truncated):
            observation, _, terminated, truncated, info = env.step(model.predict(observation)[0])
            metres += info["reward_parts"]["progress"]
            flags += int(info["reward_parts"]["grabs"])
    env.save_recording("cross.jfr")
    return f"{metres / episodes:.0f} m of progress an episode, and {flags} flags in {episodes}"


torch.set_num_threads(1)
envs = make_vec_env(lambda: single_env("cross", maps=TRAINING_MAPS, **OPTIONS), 32, seed=1000)
model = PPO("MlpPolicy", envs, seed=1, **LEARNING)
print("Before:", judge(model))
model.learn(int(sys.argv[1]) if len(sys.argv) > 1 else 300_000)
print("After:", judge(model))
