"""Samples what one frame shows a player. Of the client, it reads nothing but the scene."""

from jetfall.client.core.scene import Scene
from jetfall.netbench.metrics.drawn_shots import follow_drawn_shots
from jetfall.netbench.metrics.frames import LastFrame, keep_frame
from jetfall.netbench.metrics.ground_truth import GroundTruth
from jetfall.netbench.metrics.picture_age import note_own_screen, sample_picture_age
from jetfall.netbench.metrics.remote_jumps import JumpState, sample_jumps
from jetfall.netbench.metrics.shot_agreement import judge_shots
from jetfall.netbench.metrics.shot_log import ShotLog
from jetfall.netbench.metrics.totals import Totals
from jetfall.shared.compiled.kernel import entry
from jetfall.shared.compiled.record import Record
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.physics.arena import Arena


class PictureSampler(Record):
    """Of one client in one match."""

    frames: int
    match_tick: int  # as the ground truth had it at the first frame
    last: LastFrame
    jumps: JumpState
    log: ShotLog


@entry
def sample_picture(
    totals: Totals,
    sampler: PictureSampler,
    truth: GroundTruth,
    scene: Scene,
    arena: Arena,
    now: float,
) -> None:
    last, log = sampler.last, sampler.log
    has_truth = truth.ticks_run > 0 and truth.match_tick == sampler.match_tick
    if sampler.frames == 0:
        sampler.match_tick = truth.match_tick
    if sampler.frames == 0 or scene.seat == NOBODY or scene.on_autopilot:
        log.count, log.first_tick = 0, int(scene.own_tick)
        log.scene_events_seen, log.server_events_seen = scene.events.count, truth.shot_events.count
    else:
        note_own_screen(totals.own_screens, last, scene, now)
        sample_picture_age(totals.picture_age_ms, totals.own_screens, scene, now)
        if has_truth:
            follow_drawn_shots(log, last, scene, arena)
            judge_shots(totals, log, truth, scene.seat)
            sample_jumps(totals, sampler.jumps, truth, last, scene, now)
    keep_frame(last, scene, now)
    sampler.frames += 1
