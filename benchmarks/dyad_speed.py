"""An epoch of the paper's recipe, here and in plain PyTorch, in turns on one thread.

    pip install torch && python benchmarks/dyad_speed.py [TURNS]

First it checks that both do the same work: from the same weights and dice, the same gradient.
"""

import os
import sys
import time

os.environ["PJRT_NPROC"] = "1"

import numpy as np
import torch
from torch import nn

from lingodroids.dialogue.dyad import learning, needs
from lingodroids.dialogue.dyad.settings import compose

SETTINGS = compose(None, {"recipe": "paper"})
TASK, AGENTS, LEARNING = SETTINGS.task, SETTINGS.agents, SETTINGS.learning
WORDS = TASK.child_words


class TorchAgent(nn.Module):
    def __init__(self, weights):
        super().__init__()
        weights = type(weights)(*(torch.tensor(np.array(each)) for each in weights))
        self.embed = nn.Embedding.from_pretrained(weights.embedding, freeze=False)
        self.cell = nn.LSTMCell(weights.inputs.shape[1], AGENTS.hidden)
        self.readout = nn.Linear(AGENTS.hidden, len(weights.readout))
        self.cell.weight_ih.data, self.cell.weight_hh.data = weights.inputs, weights.recurrent
        self.cell.bias_ih.data, self.cell.bias_hh.data = (row.clone() for row in weights.biases)
        self.readout.weight.data, self.readout.bias.data = weights.readout, weights.readout_bias

    def listen(self, memory, token, levels=None):
        heard = self.embed(token)
        return self.cell(heard if levels is None else torch.cat([heard, levels], 1), memory)

    def slopes(self):
        cell = self.cell
        biases = torch.stack([cell.bias_ih.grad, cell.bias_hh.grad])
        inner = self.embed.weight.grad, cell.weight_ih.grad, cell.weight_hh.grad, biases
        return [*inner, self.readout.weight.grad, self.readout.bias.grad]


def choose(scores, die):
    logs = scores.log_softmax(1)
    value = (logs.detach().exp().cumsum(1)[:, :-1] <= die[:, None]).sum(1)
    return value, logs.gather(1, value[:, None])[:, 0]


def torch_loss(child, caregiver, chance):
    levels = torch.tensor(chance.child.start.T)
    child_dice, dice = torch.tensor(chance.child.dice), torch.tensor(chance.caregiver)
    growth = torch.linspace(needs.SLOWEST_TAU, needs.FASTEST_TAU, TASK.needs).log()
    reply, mine, theirs = torch.full((len(levels),), 2 * WORDS), None, None
    rewards, log_chances = [], []
    for now in range(TASK.rounds):
        rewards.append(-(levels - needs.OPTIMUM).square().sum(1))
        mine = child.listen(mine, reply, levels)
        word, of_word = choose(child.readout(mine[0]), child_dice[now])
        mine = child.listen(mine, WORDS + word, levels)
        theirs = caregiver.listen(theirs, word)
        scores = caregiver.readout(theirs[0])
        reply, of_reply = choose(scores[:, :WORDS], dice[now, 0])
        action, of_action = choose(scores[:, WORDS:], dice[now, 1])
        theirs = caregiver.listen(theirs, WORDS + reply)
        log_chances.append(of_word + of_reply + of_action)
        is_met = torch.arange(1, TASK.needs + 1) == action[:, None]
        levels = torch.where(is_met, needs.RESET, levels * growth)
    loss, later = 0, -(levels - needs.OPTIMUM).square().sum(1)
    for reward, log_chance in zip(rewards[::-1], log_chances[::-1], strict=True):
        later = reward + needs.DISCOUNT * later
        loss = loss - (later * log_chance).sum()
    return loss


def draw(epoch):
    return needs.chance(TASK, LEARNING.batch, SETTINGS.seed, f"epoch {epoch}")


def gradient_gap(model, agents, chance):
    agents.zero_grad()
    torch_loss(*agents, chance).backward()
    ours = learning.gradient(model, chance, 0, TASK, AGENTS, LEARNING)[0].pair
    return max(
        np.linalg.norm(mine - theirs.numpy()) / np.linalg.norm(mine)
        for weights, agent in zip(ours, agents, strict=True)
        for mine, theirs in zip(weights, agent.slopes(), strict=True)
    )


def main(turns):
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # as XLA does
    learner = learning.beginner(SETTINGS)
    agents = nn.ModuleList(map(TorchAgent, learner.model.pair))
    optimiser = torch.optim.AdamW(
        agents.parameters(), LEARNING.rate, weight_decay=LEARNING.weight_decay
    )

    # Now and then rounding tips one die of a batch's 120,000, and so changes an episode.
    gaps = [gradient_gap(learner.model, agents, draw(epoch)) for epoch in range(3)]
    print("Relative gaps between the gradients:", *(f"{gap:.0e}" for gap in gaps))
    if min(gaps) > 1e-3:
        sys.exit("The two do not compute the same thing.")

    def in_torch(epoch):
        optimiser.zero_grad()
        torch_loss(*agents, draw(epoch)).backward()
        nn.utils.clip_grad_value_(agents.parameters(), learning.CLIP)
        optimiser.step()

    def in_jax(epoch):
        nonlocal learner
        learner, achieved = learning.learn(learner, draw(epoch), epoch, TASK, AGENTS, LEARNING)
        float(achieved)

    times = np.zeros((turns + 2, 2))
    for epoch, side in np.ndindex(times.shape):
        start = time.process_time()
        (in_torch, in_jax)[side](epoch)
        times[epoch, side] = time.process_time() - start
    theirs, mine = 1000 * times[2:].T
    low, ratio, high = np.percentile(theirs / mine, [25, 50, 75])
    print(f"Median CPU ms an epoch: PyTorch {np.median(theirs):.0f}, ours {np.median(mine):.0f}")
    print(f"Ours is {ratio:.2f} times as fast (quartiles {low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 30)
