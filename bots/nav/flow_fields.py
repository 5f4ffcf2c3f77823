"""A map's flow fields as a record that kernels read. It never changes during a match.

A flow field gives, for every node, the cost to one destination and the next node on the way.
"""

from jetfall.bots.nav.reachability import is_reachable
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import F32, Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import CELL_M, MAX_TERRAIN_POINTS, TEAMS
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.physics.arena import Arena

LATTICE_M = 24.0
MAX_SQUARES = (int(MAX_TERRAIN_POINTS * CELL_M / LATTICE_M) + 1) ** 2
MAX_STRUCTURE_NODES = 32768
MAX_NODES = MAX_SQUARES + MAX_STRUCTURE_NODES

LANES = 3  # ways to a stand: the direct one, and one to either side
FIELDS_PER_TEAM = LANES + 2  # with those to its rally and its stations
FIELDS = TEAMS * FIELDS_PER_TEAM
NO_FIELD = -1
NO_NODE = -1
_ENTRY_RATE = 1.3  # about what the graph charges for a metre
_ENTRY_CLIMB_RATE = 2.5
_FAR = 1e30


class FlowFields(Record):
    columns: int  # of lattice squares
    rows: int
    node_count: int
    rallies: Array[Vec3] = array(TEAMS)
    first_node: Array[int] = array(MAX_SQUARES + 1)  # nodes are sorted by their square
    nodes: Array[Vec3] = array(MAX_NODES)
    costs: Array[F32] = array(FIELDS * MAX_NODES)  # at field * node_count + node
    next_nodes: Array[int] = array(FIELDS * MAX_NODES)


@kernel
def stand_field(team: int, lane: int) -> int:
    """Leads to this team's stand."""
    return team * FIELDS_PER_TEAM + lane


@kernel
def rally_field(team: int) -> int:
    """Leads to where this team gathers for an attack."""
    return team * FIELDS_PER_TEAM + LANES


@kernel
def station_field(team: int) -> int:
    return team * FIELDS_PER_TEAM + LANES + 1


@kernel
def next_node(fields: FlowFields, field: int, node: int) -> int:
    return fields.next_nodes[field * fields.node_count + node]


@kernel
def entry_node(fields: FlowFields, arena: Arena, field: int, position: Vec3) -> int:
    """The nearby node with an open way to it that leads soonest to the field's end."""
    column = min(max(int(position.x / LATTICE_M), 0), fields.columns - 1)
    row = min(max(int(position.y / LATTICE_M), 0), fields.rows - 1)
    west, east = max(0, column - 1), min(fields.columns, column + 2)
    best, least = NO_NODE, _FAR
    for each_row in range(max(0, row - 1), min(fields.rows, row + 2)):
        square = each_row * fields.columns
        for node in range(fields.first_node[square + west], fields.first_node[square + east]):
            offset = fields.nodes[node] - position
            cost = fields.costs[field * fields.node_count + node] + length(offset) * _ENTRY_RATE
            cost += max(0.0, offset.z) * _ENTRY_CLIMB_RATE
            if cost < least and is_reachable(arena, position, fields.nodes[node]):
                best, least = node, cost
    return best
