"""Plays a network client with a bot's brain. It knows only what the client was sent."""

from jetfall.bots.manager import Crew
from jetfall.bots.nav.bake import NavData, bake_navigation
from jetfall.bots.policy.registry import load_brain
from jetfall.bots.profiles import skill_for
from jetfall.client.core.match_client import MatchClient
from jetfall.client.core.replica import Replica
from jetfall.client.core.scene import RenderPlayer, Scene
from jetfall.netbench.clients.peer import Peer
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import clear, copy_into
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.state import Inputs, Loadout, Player, World
from jetfall.shared.sim.world import new_world
from jetfall.shared.wire.messages import ChooseLoadout
from jetfall.shared.wire.records import MoveFlags


class SeenShots(Record):
    born_ticks: Array[int] = array(MAX_PLAYERS)  # of each player's newest


@kernel
def _copy_other_player(player: Player, drawn: RenderPlayer, world: World) -> None:
    pawn, body = player.pawn, player.pawn.body
    pawn.alive = drawn.shown  # so one that the server culls is forgotten
    if drawn.shown:
        pawn.life, pawn.arms.weapon, body.frame = drawn.life, drawn.weapon, drawn.frame
        pawn.health = drawn.health * world.tuning.frames[drawn.frame].health
        body.position, body.velocity = drawn.position, drawn.velocity
        body.grounded = drawn.move_flags & MoveFlags.GROUNDED != 0
        body.jetting = drawn.move_flags & MoveFlags.JETTING != 0
        player.yaw, player.pitch = drawn.yaw, drawn.pitch
        pawn.protected_until = (world.tick + 1) * drawn.protected
        player.marked_until = (world.tick + 1) * drawn.marked
    player.projectiles.count = 0


@kernel
def _copy_new_shots(world: World, scene: Scene, seen: SeenShots) -> None:
    """Bots look at a shot once, in the tick after it is fired. Here that is when it is drawn."""
    for index in range(scene.missile_count):
        drawn = scene.missiles[index]
        if drawn.owner != scene.seat and drawn.born_tick > seen.born_ticks[drawn.owner]:
            seen.born_ticks[drawn.owner] = drawn.born_tick
            projectiles = world.players[drawn.owner].projectiles
            projectiles.count, shot = 1, projectiles.items[0]
            clear(shot)
            shot.position, shot.velocity = drawn.position, drawn.velocity
            shot.weapon, shot.born_tick = drawn.weapon, world.tick - 1


@entry
def _copy_scene(world: World, replica: Replica, seen: SeenShots) -> None:
    scene, own = replica.scene, world.players[replica.seat]
    world.tick, world.seat_limit = replica.world.tick, scene.seat_limit
    copy_into(world.tuning, scene.tuning)
    copy_into(world.match_state, scene.standing)
    for seat in range(scene.seat_limit):
        world.players[seat].team = scene.figures[seat].team
        if seat != replica.seat:
            _copy_other_player(world.players[seat], scene.figures[seat], world)
    predicted = replica.world.players[replica.seat]
    copy_into(own.pawn, predicted.pawn)
    copy_into(own.projectiles, predicted.projectiles)
    own.team, own.yaw, own.pitch = predicted.team, predicted.yaw, predicted.pitch
    _copy_new_shots(world, scene, seen)


class BrainPlayer:
    """A player for `play`. `brain` is as for `--brain`, so it may name a Python bot's file."""

    def __init__(self, brain: str = "scripted", difficulty: str = "normal", seed: int = 1) -> None:
        skill_for(difficulty)
        self._brain, self._difficulty, self._seed = load_brain(brain), difficulty, seed
        self._match: MatchClient | None = None
        self._nav: NavData | None = None

    def __call__(self, peer: Peer, scene: Scene) -> None:
        match, seat = peer.core.match_client, scene.seat
        if not match or not peer.is_playing or seat not in peer.core.roster:
            return
        if match is not self._match:
            self._begin_match(peer, match)
        elif match.replica.world.tick == self._world.tick:
            return
        world = self._world
        _copy_scene(world, match.replica, self._seen)
        for each in range(world.seat_limit):
            world.players[each].seated = each in peer.core.roster
        for outfit in self._crew.think(world, self._inputs):
            world.players[seat].loadout = Loadout(frame=outfit.frame, weapons=outfit.weapons)
            peer.core.send(ChooseLoadout(outfit.frame, outfit.weapons))
        peer.controls.load(self._inputs.seats[seat])

    def _begin_match(self, peer: Peer, match: MatchClient) -> None:
        scene, game_map = match.scene, peer.core.game_map
        assert game_map
        if self._nav is None or self._nav.arena is not match.arena:
            self._nav = bake_navigation(game_map, match.arena)
        self._match, self._seen, self._inputs = match, SeenShots(), Inputs()
        self._world = new_world(match.arena, scene.tuning, mode=scene.standing.mode)
        self._crew = Crew(self._nav, self._seed, self._difficulty)
        self._crew.add(scene.seat)
        self._crew.set_brain(scene.seat, self._brain)
