"""The parts of the window that need no display."""

import math
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageFont

from jetfall.client.actions import ACTIONS, key_label
from jetfall.client.settings import PlayerSettings
from jetfall.client.view.controls import Controls
from jetfall.client.view.hud.net_graph import NetGraph
from jetfall.client.view.ui.fonts import draw_emoji, draw_text, place_emoji
from jetfall.client.view.world.terrain_mesh import build_terrain_mesh
from jetfall.shared.maps.built_in import tallow
from jetfall.shared.maps.heightfield import ground_at
from jetfall.shared.sim.enums import Button
from tests.unit.client.view.helpers import facing_east


def test_a_click_shorter_than_a_tick_lasts_until_a_tick_takes_it():
    controls = Controls()
    controls.press("fire")
    controls.held.discard("fire")
    assert controls.read().buttons == controls.read().buttons == Button.FIRE
    controls.end_tick()
    assert controls.read().buttons == 0


def test_the_mouse_obeys_sensitivity_invert_and_zoom():
    controls = Controls()
    controls.look(100, 100, PlayerSettings(sensitivity=2.0, invert=True), zoom=4.0)
    assert [math.degrees(controls.yaw), math.degrees(controls.pitch)] == pytest.approx([-5, -5])


def test_near_ground_is_drawn_exactly_where_it_is_collided_with():
    game_map = tallow()
    ground = build_terrain_mesh(game_map)
    counts, _, firsts = ground.in_view(facing_east((700.0, 820.0, 100.0)), exact_m=200.0)
    assert counts[0] == ground.counts[0] > counts[-1]
    assert len(counts) < len(ground.middles) * 0.7
    corners = ground.vertices[ground.indices[: counts[0]] + firsts[0], :3].reshape(-1, 3, 3)
    is_surface = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] > 0
    x, y, z = corners[is_surface].mean(axis=1).T
    assert len(z) == 512
    assert z == pytest.approx(ground_at(game_map.heights, x, y), abs=1e-3)


def test_a_toggled_glide_lasts_until_the_next_press_and_through_a_menu():
    controls = Controls()
    controls.toggles = {"jump"}
    for expected in (Button.JUMP, 0):
        controls.press("jump")
        controls.release("jump")
        controls.suspend()
        controls.resume([])
        assert controls.read().buttons == expected


def test_zoom_sensitivity_applies_only_while_zoomed():
    controls, settings = Controls(), PlayerSettings(zoom_sensitivity=2.0)
    controls.look(100, 0, settings, 1.0)
    assert math.degrees(controls.yaw) == pytest.approx(-10)
    controls.press("zoom")
    controls.look(100, 0, settings, 4.0)
    assert math.degrees(controls.yaw) == pytest.approx(-15)


@pytest.mark.parametrize("pair", ["ЖЯ", "ΩΔ", "سم", "שמ", "éñ"])
def test_letters_of_other_scripts_are_drawn_and_not_boxed(pair):
    one, other = (draw_text(letter, 20, 2).tobytes() for letter in pair)
    assert one != other


@pytest.mark.parametrize("emoji", ["🚀", "😀", "❤️", "👍🏽", "🇫🇷", "👩‍🚀", "⚡", "1️⃣"])
def test_an_emoji_is_drawn_once_and_in_colour(emoji):
    try:
        ImageFont.truetype("NotoColorEmoji.ttf", 109)
    except OSError:
        pytest.skip("Noto Color Emoji is not installed")
    assert [found for found, _ in place_emoji(f"gg {emoji} → é", 20)] == [emoji]
    assert draw_text(emoji, 20, 2).getbbox() is None  # no box behind it
    red, _, blue, _ = np.asarray(draw_emoji(emoji, 20), int).T
    assert np.abs(red - blue).max() > 50


def test_the_controls_page_lists_every_action_with_its_key():
    page = (Path(__file__).parents[4] / "docs" / "playing.md").read_text("utf-8")
    rows = [f"| {action.label} | {key_label(action.key)} |" for action in ACTIONS.values()]
    assert [row for row in rows if row not in page and "Weapon " not in row] == []


def test_the_net_graph_gives_a_frame_rate_however_low():
    graph = NetGraph()
    for frame in range(8):
        graph.update(None, frame / 4)
    assert graph.frames_per_s == 4
