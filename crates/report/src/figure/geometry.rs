//! Points and rectangles, in CSS pixels from the top left of a page.

pub type Xy = (f64, f64);

#[derive(Clone, Copy)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn spanning(a: Xy, b: Xy) -> Self {
        Self { left: a.0.min(b.0), top: a.1.min(b.1), width: (a.0 - b.0).abs(), height: (a.1 - b.1).abs() }
    }

    pub fn around((x, y): Xy, width: f64, height: f64) -> Self {
        Self { left: x - width / 2.0, top: y - height / 2.0, width, height }
    }

    pub fn right(&self) -> f64 {
        self.left + self.width
    }

    pub fn bottom(&self) -> f64 {
        self.top + self.height
    }

    pub fn centre(&self) -> Xy {
        (self.left + self.width / 2.0, self.top + self.height / 2.0)
    }

    /// The nearest point within.
    pub fn clamp(&self, (x, y): Xy) -> Xy {
        (x.clamp(self.left, self.right()), y.clamp(self.top, self.bottom()))
    }

    pub fn contains(&self, at: Xy) -> bool {
        distance(at, self.clamp(at)) < 0.01
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.left < other.right()
            && other.left < self.right()
            && self.top < other.bottom()
            && other.top < self.bottom()
    }

    /// The part of a segment that lies within (Liang and Barsky's method).
    pub fn clip(&self, a: Xy, b: Xy) -> Option<(Xy, Xy)> {
        let (mut enter, mut leave) = (0f64, 1f64);
        for (from, to, low, high) in
            [(a.0, b.0, self.left, self.right()), (a.1, b.1, self.top, self.bottom())]
        {
            if from != to {
                let (s, t) = ((low - from) / (to - from), (high - from) / (to - from));
                (enter, leave) = (enter.max(s.min(t)), leave.min(s.max(t)));
            } else if from < low - 0.01 || from > high + 0.01 {
                return None;
            }
        }
        (enter <= leave).then(|| (along(a, b, enter), along(a, b, leave)))
    }
}

pub fn distance(a: Xy, b: Xy) -> f64 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

pub fn along(a: Xy, b: Xy, share: f64) -> Xy {
    (a.0 + share * (b.0 - a.0), a.1 + share * (b.1 - a.1))
}
