/-! ## One pass from the ones, over `n` columns. It gives the digits written and the last message. -/

def pass (row : Nat) : Nat → List Nat → List Nat → Nat → List Nat × Nat
  | 0, _, _, message => ([], message)
  | n + 1, xs, ys, message =>
    let rest := pass row n xs.tail ys.tail (passes row (xs.headD 0) (ys.headD 0) message)
    (writes row (xs.headD 0) (ys.headD 0) message :: rest.1, rest.2)

/-- What the operation's identity leaves to be paid by later columns, times the base. -/
def unpaid (row x y message : Nat) (owed : Int) : Int :=
  xWeight row * x + yWeight * y + owed - writes row x y message

/-- On every input in every state, the cell keeps the identity and comes to another of the states. -/
abbrev Closed (row : Nat) : Prop := ∀ s ∈ states row, ∀ x < base, ∀ y < s.2.2,
  writes row x y s.1 < base ∧ unpaid row x y s.1 s.2.1 % base = 0 ∧
    (passes row x y s.1, unpaid row x y s.1 s.2.1 / base, base) ∈ states row

theorem head_tail {ds} (h : Digits ds) :
    ds.headD 0 < base ∧ Digits ds.tail ∧ value ds = ds.headD 0 + base * value ds.tail := by
  cases ds <;> simp_all [Digits, value, base]

theorem pass_spec {row} (closed : Closed row) (n : Nat) : ∀ {xs ys message owed ys_below},
    (message, owed, ys_below) ∈ states row → Digits xs → Digits ys → ys.headD 0 < ys_below →
    value xs < base ^ n → value ys < base ^ n →
    let out := pass row n xs ys message
    Digits out.1 ∧ out.1.length = n ∧ ∃ left : Int,
      value out.1 + (base ^ n : Nat) * left = xWeight row * value xs + yWeight * value ys + owed ∧
      -- If the last column's x is 0, the pass ends as a cell that reads 0 does.
      (n = 0 ∧ out.2 = message ∧ left = owed ∨ 0 < n ∧ (value xs < base ^ (n - 1) →
        ∃ s ∈ states row, ∃ y < s.2.2, out.2 = passes row 0 y s.1 ∧ left = unpaid row 0 y s.1 s.2.1 / base)) := by
  induction n with
  | zero => intro xs ys message owed _ _ _ _ _ hx hy; simp_all [pass, value, Digits]
  | succ n ih =>
    intro xs ys message owed below state dx dy first hx hy
    have ⟨x_lt, dxs, vx⟩ := head_tail dx
    have ⟨_, dys, vy⟩ := head_tail dy
    have ⟨digit, exact, next⟩ := closed _ state _ x_lt _ first
    have tail_lt : ∀ {v h t k}, v = h + base * t → v < base ^ (k + 1) → t < base ^ k := by
      intro v h t k; simp only [Nat.pow_succ, base]; omega
    have ⟨ds, length, left, sum, last⟩ := ih next dxs dys (head_tail dys).1 (tail_lt vx hx) (tail_lt vy hy)
    refine ⟨digits_cons.2 ⟨digit, ds⟩, congrArg (· + 1) length, left, ?_, .inr ⟨n.succ_pos, fun short => ?_⟩⟩
    · have paid := Int.mul_ediv_cancel' (Int.dvd_of_emod_eq_zero exact)
      simp only [pass, value, vx, vy, Nat.pow_succ, Int.natCast_add, Int.natCast_mul] at sum paid ⊢
      generalize unpaid row _ _ message owed / base = carried at sum paid
      simp only [unpaid] at paid
      grind
    · rcases last with ⟨rfl, ends, owes⟩ | ⟨positive, later⟩
      · have zero : xs.headD 0 = 0 := by simp only [Nat.add_sub_cancel, Nat.pow_zero] at short; omega
        exact ⟨_, state, _, first, by simp only [pass, zero], by simp only [owes, zero]⟩
      · exact later (tail_lt vx (by rwa [Nat.sub_add_cancel positive]))

/-- A total that fits the columns is written whole, and a negative one leaves a debt. -/
theorem settled {written room : Nat} {left total : Int} (fits : written < room) (h : written + room * left = total) :
    (0 ≤ total → total < room → left = 0 ∧ written = total) ∧ (total < 0 → left < 0) := by
  rcases Int.lt_trichotomy left 0 with negative | rfl | positive
  · have := Int.mul_le_mul_of_nonneg_left (show left ≤ -1 by omega) (Int.natCast_nonneg room); omega
  · omega
  · have := Int.mul_le_mul_of_nonneg_left (show 1 ≤ left by omega) (Int.natCast_nonneg room); omega

theorem pass_exact {row n xs ys below} {total : Nat} (closed : Closed row) (opening : (0, 0, below) ∈ states row)
    (dx : Digits xs) (dy : Digits ys) (first : ys.headD 0 < below) (hx : value xs < base ^ n) (hy : value ys < base ^ n)
    (sum : xWeight row * value xs + yWeight * value ys = total) (fits : total < base ^ n) :
    Digits (pass row n xs ys 0).1 ∧ value (pass row n xs ys 0).1 = total := by
  have ⟨ds, length, left, h, _⟩ := pass_spec closed n opening dx dy first hx hy
  have := (settled (lt_pow ds (Nat.le_of_eq length)) h).1
  exact ⟨ds, by omega⟩
