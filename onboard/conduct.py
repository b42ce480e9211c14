"""How a robot carries out each order. A script returns its problem, or nothing if all went well."""

from collections.abc import Sequence

import numpy as np

from lingodroids.games.lexicon import LanguageSettings
from lingodroids.games.messages import Entry, Trip
from lingodroids.games.player import Player
from lingodroids.games.rules import Journey
from lingodroids.geometry import Place
from lingodroids.messages import HOST, Errand, Explore, Game, GoHome, Mingle, Order, Part, Play
from lingodroids.onboard.company import Company
from lingodroids.onboard.courtesy import Courtesy
from lingodroids.onboard.explorer import explore, explore_in_a_crowd
from lingodroids.onboard.hearing import Hearing
from lingodroids.onboard.navigator import BESIDE_GOAL, Navigator, Script
from lingodroids.onboard.partnership import Mailbox, Partnership, Voice, alongside, wait_for

LEADING_S = 25.0
LISTENING_S = 20.0  # of a go-to game's time, kept for the beeps at its end


class Conduct:
    def __init__(
        self,
        name: str,
        roster: Sequence[str],
        navigator: Navigator,
        hearing: Hearing,
        player: Player,
        language: LanguageSettings,
        mailbox: Mailbox,
        rng: np.random.Generator,
    ) -> None:
        self._name = name
        self._roster = roster
        self._navigator = navigator
        self._hearing = hearing
        self._player = player
        self._language = language
        self._mailbox = mailbox
        self._company = Company(navigator, hearing.range_m, language.come_closer, rng)
        self._courtesy = Courtesy(navigator, language.give_way, rng)

    def carry_out(self, order: Order) -> Script[str]:
        return self._script(order, self._voice(order))

    def stand_by(self, order: Order | None) -> Script[None]:
        """Between an order's end and the next order."""
        voice, player = self._voice(order), self._player
        if voice.is_in_a_crowd and isinstance(order, Play) and order.kind == Game.GO_TO:
            named = [at for word, at in player.readings().items() if not player.is_imagined(word)]
            return self._courtesy.park(voice, [self._navigator.slam.pose.point, *named])
        return self._courtesy.stand_by(voice)

    def _voice(self, order: Order | None) -> Voice:
        return Voice(
            order.number if order else 0, self._name, self._roster, self._mailbox, self._hearing
        )

    def _script(self, order: Order, voice: Voice) -> Script[str]:
        navigator, player, courtesy = self._navigator, self._player, self._courtesy
        match order:
            case Explore():
                sweeps = explore_in_a_crowd if voice.is_in_a_crowd else explore
                yield from alongside(courtesy.ask_for_way(voice), sweeps(navigator, order.again))
            case Mingle():
                player.attention.clear()  # of a game that others will now play
                yield from self._company.mingle(voice, list(player.meetings().values()))
            case GoHome() if home := navigator.marks.home:
                yield from courtesy.travel(voice, home)
            case Errand():
                if not (goal := player.reading(order.word)):
                    return f"no route to {order.word}"
                yield from courtesy.travel(voice, goal)
            case Part():
                yield from self._company.part(Partnership(voice, order.robots))
            case Play():
                return (yield from self._play(order, voice))
        return ""

    def _play(self, order: Play, voice: Voice) -> Script[str]:
        pair, player = Partnership(voice, (order.speaker, order.hearer)), self._player
        deadline = self._navigator.now + order.limit_s - LISTENING_S
        # A game that is given again may have been committed already.
        if order.kind == Game.WHERE_ARE_WE and (
            yield from pair.both(order.game not in player.journal)
        ):
            if voice.is_in_a_crowd and self._language.come_closer:
                is_there = yield from self._go_to_lesson(pair)
                if not (yield from pair.both(is_there)):
                    return ""
            if not (place := (yield from self._company.meet(pair, voice.is_in_a_crowd))):
                return ""
            player.attention[order.game] = place
        entry = yield from self._converse(order, pair, voice)
        if entry is None:
            return "too few words to ask with"
        if order.kind == Game.GO_TO:
            trip = yield from self._go_to(entry, pair, voice, deadline)
            self._mailbox.out.send(HOST, trip)
        elif not entry.response.word:
            return "the speaker had no answer"
        return ""

    def _go_to_lesson(self, pair: Partnership) -> Script[bool]:
        """Each of many robots hears a word only a few times, so it must be said in one spot."""
        navigator = self._navigator
        if pair.leads and (spot := self._player.lesson(navigator.slam.pose.point, pair.partner)):
            deadline = navigator.now + LEADING_S
            return (yield from navigator.travel(spot, lambda _: navigator.now >= deadline))
        return True

    def _converse(self, order: Play, pair: Partnership, voice: Voice) -> Script[Entry | None]:
        """The hearer's request and the speaker's response."""
        mailbox, player = self._mailbox, self._player
        if self._name == order.hearer:
            request = player.ask(order.game, order.kind, (order.speaker, order.hearer))
            if not (yield from pair.both(request is not None)) or request is None:
                return None
            mailbox.out.send(order.speaker, request)
            return (yield from wait_for(lambda: player.journal.get(order.game)))
        if not (yield from pair.both()):
            return None
        request = yield from wait_for(lambda: mailbox.requests.pop(order.game, None))
        is_new = order.game not in player.journal
        entry = player.answer(request, order.temperature)
        if is_new:
            mailbox.out.log(entry)
        is_overheard = self._language.overhear and order.kind != Game.GO_TO
        for listener in voice.others if is_overheard else [order.hearer]:
            mailbox.out.send(listener, entry.response)
        mailbox.out.send(HOST, entry.response)
        return entry

    def _go_to(
        self, entry: Entry, pair: Partnership, voice: Voice, deadline: float
    ) -> Script[Trip]:
        """Drive to the reading of the word that the journal fixed, and listen there."""
        navigator, goal = self._navigator, entry.meaning
        game, word = entry.response.request.game, entry.response.word
        if not (yield from pair.both(goal is not None)) or not isinstance(goal, Place):
            return Trip(game, word, began=False, reason="no route" if goal is None else "")
        goal, talk = yield from self._talk(Journey(self._player, word, goal, pair.leads), pair)
        found = yield from self._arrive(goal, pair, voice, deadline)
        if not (yield from pair.both(found)):
            reason = "" if found else "out of time"
            return Trip(
                game, word, True, found, navigator.distance_to(goal), False, None, reason, talk
            )
        verdict = yield from self._company.listen_standing(pair)
        reason = "" if verdict.heard else "no beep" if verdict.distance_m is None else "too far"
        miss = navigator.distance_to(goal)
        return Trip(game, word, True, True, miss, verdict.heard, verdict.distance_m, reason, talk)

    def _talk(self, journey: Journey, pair: Partnership) -> Script[tuple[Place, tuple[str, ...]]]:
        """The plugins' dialogues: the goal that they settle on, and their turns."""
        turns: list[str] = []
        for dialogue in self._player.rules.before_travel:
            talk = dialogue(journey)
            try:
                said = next(talk)
                while True:
                    heard = yield from pair.swap(said)
                    both = (said, heard) if pair.leads else (heard, said)
                    turns += [" ".join(words) for words in both if words]
                    said = talk.send(heard)
            except StopIteration as end:
                journey = journey._replace(goal=end.value)
        return journey.goal, tuple(turns)

    def _arrive(
        self, goal: Place, pair: Partnership, voice: Voice, deadline: float
    ) -> Script[bool]:
        """Reach the goal, and wait for the partner. Having given way meanwhile, come back."""
        navigator, courtesy = self._navigator, self._courtesy
        voice.hearing.answers = ()
        found = yield from courtesy.travel(voice, goal, deadline)
        yield from alongside(courtesy.stand_by(voice, goal), pair.both())
        if found and navigator.distance_to(goal) > BESIDE_GOAL:
            found = yield from courtesy.travel(voice, goal, deadline)
        pair.attend()
        return found
