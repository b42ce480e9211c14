"""A floor plan's clear floor, divided into rooms."""

import cv2
import numpy as np

from lingodroids.geometry import Point, distances
from lingodroids.sim.floor_plan import FloorPlan

CELL = 0.1


class Rooms:
    """A room is all the floor that a robot can drive to while it keeps a clearance."""

    def __init__(self, plan: FloorPlan, doors_open: bool, clearance: float) -> None:
        ends = np.array([(face.start, face.end) for face in plan.faces(doors_open)])
        low = ends.min(axis=(0, 1)) - 1.0
        columns, rows = np.ceil((ends.max(axis=(0, 1)) + 1.0 - low) / CELL).astype(int)
        floor = np.ones((rows, columns), np.uint8)
        cv2.polylines(floor, list(np.rint((ends - low) / CELL).astype(np.int32)), False, (0,))
        for solid in plan.solids:  # the inside of a desk is no room
            for outline in solid.outlines():
                cv2.fillConvexPoly(floor, np.rint((outline - low) / CELL).astype(np.int32), (0,))
        clear = cv2.distanceTransform(floor, cv2.DIST_L2, 5) * CELL >= clearance
        rooms = np.asarray(cv2.connectedComponents(clear.astype(np.uint8))[1], int)
        y, x = np.nonzero(clear)
        self.points = low + CELL * np.column_stack([x, y])
        self.labels = rooms[y, x]  # the room of each point
        self.outdoors = int(rooms[0, 0])

    def at(self, point: Point) -> int:
        return int(self.labels[distances(self.points, point).argmin()])
