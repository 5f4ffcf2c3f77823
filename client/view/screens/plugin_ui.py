"""What a server's plugins show, and the player's answers: the vote keys and the vote menu."""

from collections.abc import Callable

from jetfall.client.sources.match_source import MatchSource, MatchView
from jetfall.client.view.context import AppContext, Page
from jetfall.client.view.hud.debug_draw import DebugDraw
from jetfall.client.view.hud.feed import UNDER_KILL_FEED, Feed
from jetfall.client.view.hud.plugin_display import COLOURS, draw_panels, draw_places
from jetfall.client.view.palette import INK, WHITE
from jetfall.client.view.ui.map_preview import draw_map_card
from jetfall.client.view.ui.widgets import fitted
from jetfall.shared.maps.catalog import BUILT_IN
from jetfall.shared.wire.messages import ChooseOption, Display, MenuRow, Menus, PanelRow, ShowBanner

_ROWS_PER_PAGE = 8
_LIST_WIDTH, _CARD_WIDTH, _CARD_GAP, _CARD_ROWS = 456, 330, 24, 6


class PluginUi:
    def __init__(
        self,
        context: AppContext,
        source: MatchSource,
        feed: Feed,
        current_view: Callable[[], MatchView | None],
    ) -> None:
        self.display = Display([], [], [])
        self.menus: list[MenuRow] = []
        self._context, self._source, self._feed = context, source, feed
        self._current_view = current_view

    @property
    def question(self) -> PanelRow | None:
        """The keys go to the newest panel that takes an answer."""
        asking = (panel for panel in self.display.panels if panel.yes or panel.no)
        return max(asking, key=lambda panel: panel.number, default=None)

    def take(self, message: object) -> None:
        match message:
            case ShowBanner(heading, detail, colour):
                self._feed.show_banner(heading, detail, COLOURS[colour])
            case Display():
                before, self.display = self.question, message
                if self.question and (not before or before.number < self.question.number):
                    self._context.mixer.play("chat")
            case Menus(menus):
                self.menus = menus

    def answer(self, option: str) -> None:
        if question := self.question:
            self._source.send(ChooseOption(question.number, option))

    def menu_page(self) -> Page:
        menus = self.menus
        return _ListPage(
            "Call a vote", [menu.heading for menu in menus], lambda index: self._open(menus[index])
        )

    def draw_places(self, draw: DebugDraw, view: MatchView) -> None:
        draw_places(draw, view, self.display)

    def draw_panels(self, view: MatchView) -> float:
        """Returns where they end."""
        if not self.display.panels:
            return UNDER_KILL_FEED
        keys = self._context.label_for("vote_yes"), self._context.label_for("vote_no")
        return draw_panels(self._context.canvas, view, self.display.panels, self.question, keys)

    def _open(self, menu: MenuRow) -> None:
        options = list(menu.options)
        if menu.lists_people and (view := self._current_view()):
            others = (row for row in view.roster.values() if row.seat != view.scene.seat)
            options += sorted(row.name for row in others if not row.is_bot)

        def choose(index: int) -> None:
            self._source.send(ChooseOption(menu.number, options[index]))
            while self._context.pages:
                self._context.back()

        has_maps = any(option in BUILT_IN for option in menu.options)
        self._context.open(_ListPage(menu.heading, options, choose, has_maps))


class _ListPage:
    """The options are in the text font, since names may be in any script."""

    def __init__(
        self,
        heading: str,
        options: list[str],
        choose: Callable[[int], None],
        has_maps: bool = False,
    ) -> None:
        self._has_maps = has_maps
        self._heading, self._options, self._choose, self._first = heading, options, choose, 0

    def __call__(self, context: AppContext) -> None:
        ui, canvas, count = context.ui, context.canvas, len(self._options)
        rows = min(count, _ROWS_PER_PAGE) + (count > _ROWS_PER_PAGE)
        heading = fitted(canvas, self._heading, 32, _LIST_WIDTH)
        beside, least_rows = (_CARD_GAP + _CARD_WIDTH, _CARD_ROWS) if self._has_maps else (0, 1)
        inside = ui.sheet(heading, 64 + _LIST_WIDTH + beside, 100 + 48 * max(least_rows, rows))
        row = inside._replace(width=_LIST_WIDTH, height=42)
        card = inside._replace(x=row.right + _CARD_GAP, width=_CARD_WIDTH)
        if not count:
            ui.paragraph("There is nothing to choose from.", row)
        for place, option in enumerate(self._options[self._first :][:_ROWS_PER_PAGE]):
            box = row.row(place)
            is_chosen = ui.button("", box)
            text = fitted(canvas, option, 17, box.width - 44)
            canvas.text(text, box.x + 22, box.middle_y, 17, INK if ui.had_focus else WHITE)
            if self._has_maps and ui.had_focus:
                draw_map_card(ui, option, card)
            if is_chosen:
                self._choose(self._first + place)
                return
        if count > _ROWS_PER_PAGE and ui.button("More", row.row(_ROWS_PER_PAGE)):
            following = self._first + _ROWS_PER_PAGE
            self._first, ui.focus = following if following < count else 0, 0
