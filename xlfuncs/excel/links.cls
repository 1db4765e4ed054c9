Attribute VB_Name = "XlfuncsLinks"
' Reconnects the calls in one workbook that were stored for another host or another machine's path.
' VBA finds the candidates, so that other workbooks never start Python. call_names.py rewrites them.
Option Explicit

Private Const ADD_IN_FILE As String = "xlfuncs.xlam"
Private Const EXCEL_LINKS As Long = 1
Private Const MANUAL_CALCULATION As Long = -4135
Private Const NAME_ERROR As Long = 2029

Public Reconnected As Long
Public Failures As Long

Private buttons As New XlfuncsButtons
Private firstFailure As String
Private mayShadowOurs As Boolean  ' A macro or a LAMBDA of the workbook's own would take a plain name.

' Plain names that show no error yet are entered again if the user asked, or if they may be unbound.
Public Sub Reconnect(ByVal book As Object, ByVal asked As Boolean)
    Dim namesFound As New Collection, cellsFound As New Collection, unread As New Collection
    Dim found As Object, place As Variant, calculation As Long, hadEvents As Boolean, everyCall As Boolean
    everyCall = asked Or MayBeUnbound(book)
    Relink book
    mayShadowOurs = book.HasVBProject
    For Each found In book.Names
        If XlfuncsMentioned(found.Name & "(") Then mayShadowOurs = True
        If IsCandidate(found.RefersTo, everyCall) Then namesFound.Add found
    Next
    For Each found In book.Worksheets
        FindCells found.UsedRange, everyCall, cellsFound, unread
    Next
    ' Hidden formulas are reported only in a workbook that has something to do with xlfuncs.
    If asked Or namesFound.Count + cellsFound.Count > 0 Then
        For Each place In unread
            NoteFailure place
        Next
    End If
    If namesFound.Count + cellsFound.Count = 0 Then Exit Sub

    buttons.Start
    calculation = Application.Calculation
    hadEvents = Application.EnableEvents
    Application.Calculation = MANUAL_CALCULATION
    Application.EnableEvents = False
    For Each found In namesFound
        ReconnectName found, everyCall
    Next
    For Each found In cellsFound
        ReconnectCell found, everyCall
    Next
    Application.EnableEvents = hadEvents
    Application.Calculation = calculation
End Sub

Public Function Report() As String
    Report = "Formulas reconnected to xlfuncs: " & Reconnected & "."
    If Failures = 0 Then Exit Function
    Report = Report & " Not reconnected: " & Failures & ", first " & firstFailure & _
        ". Unprotect the sheet and choose xlfuncs > Reconnect, or type the formula again."
End Function

' Excel links a workbook to each add-in that it calls. With no such link, a plain name was written by another program,
' as in a template, and its stored value may hide #NAME? until the first edit. A workbook that has macros, or a link
' to another add-in, may mean a MAPE of its own.
Private Function MayBeUnbound(ByVal book As Object) As Boolean
    Dim sources As Variant, source As Variant
    If book.HasVBProject Then Exit Function
    sources = book.LinkSources(EXCEL_LINKS)
    If IsArray(sources) Then
        For Each source In sources
            If IsAddIn(source) Or LCase(source) Like "*.xla" Or LCase(source) Like "*.xlam" Then Exit Function
        Next
    End If
    MayBeUnbound = True
End Function

' Moving the link also repairs rules and charts. Where Excel refuses, the cells and names are still found by their text.
Private Sub Relink(ByVal book As Object)
    Dim sources As Variant, source As Variant
    On Error GoTo refused
    sources = book.LinkSources(EXCEL_LINKS)
    If Not IsArray(sources) Then Exit Sub
    For Each source In sources
        If IsAddIn(source) Then
            If LCase(source) <> LCase(ThisWorkbook.FullName) Then book.ChangeLink source, ThisWorkbook.FullName, EXCEL_LINKS
        End If
    Next
refused:
End Sub

' The same test as is_add_in in udf_names.py.
Private Function IsAddIn(ByVal path As String) As Boolean
    path = LCase(Replace(Replace(path, "/", "\"), ":", "\"))
    path = Mid(path, InStrRev(path, "\") + 1)
    IsAddIn = (path = ADD_IN_FILE Or path = "[" & ADD_IN_FILE & "]")
End Function

Private Sub FindCells(ByVal used As Object, ByVal everyCall As Boolean, ByVal found As Collection, ByVal unread As Collection)
    Dim c As Long
    For c = 1 To used.Columns.Count
        If Not SearchColumn(used, c, everyCall, found) Then
            unread.Add used.Worksheet.Name & "!" & used.Columns(c).Address(False, False)
        End If
    Next
End Sub

' A column is read at once, and only if it has a formula. HasFormula is Null for a mixture.
' Returns False if Excel refuses, as it does for the hidden formulas of a protected sheet.
Private Function SearchColumn(ByVal used As Object, ByVal c As Long, ByVal everyCall As Boolean, ByVal found As Collection) As Boolean
    Dim column As Object, formulas As Variant, values As Variant, r As Long
    On Error GoTo refused
    Set column = used.Columns(c)
    If IsNull(column.HasFormula) Or column.HasFormula Then
        If column.Rows.Count = 1 Then
            If IsCandidate(column.Formula, everyCall Or IsUnbound(column.Value2)) Then found.Add used.Cells(1, c)
        Else
            formulas = column.Formula
            values = column.Value2
            For r = 1 To UBound(formulas, 1)
                If IsCandidate(formulas(r, 1), everyCall Or IsUnbound(values(r, 1))) Then found.Add used.Cells(r, c)
            Next
        End If
    End If
    SearchColumn = True
refused:
End Function

Private Function IsCandidate(ByVal formula As String, ByVal evenIfPlain As Boolean) As Boolean
    If Left(formula, 1) <> "=" Then Exit Function
    If evenIfPlain Or InStr(LCase(formula), "_xl") > 0 Or InStr(LCase(formula), "xlfuncs") > 0 Then
        IsCandidate = XlfuncsMentioned(formula)
    End If
End Function

Private Function IsUnbound(ByVal value As Variant) As Boolean
    If IsError(value) Then IsUnbound = (CLng(value) = NAME_ERROR)
End Function

Private Sub ReconnectName(ByVal definedName As Object, ByVal evenIfPlain As Boolean)
    Dim formula As String
    On Error GoTo refused
    formula = WithCallsRenamed(definedName.RefersTo, evenIfPlain)
    If formula = "" Then Exit Sub
    definedName.RefersTo = formula
    Reconnected = Reconnected + 1
    Exit Sub
refused:
    NoteFailure definedName.Name
End Sub

' Formula2 keeps a spill a spill, where Formula would cut it to one cell.
Private Sub ReconnectCell(ByVal cell As Object, ByVal everyCall As Boolean)
    Dim formula As String, fixedArray As Boolean
    On Error GoTo refused
    If Not cell.HasFormula Then Exit Sub  ' A text may start with = too.
    fixedArray = cell.HasArray And Not cell.HasSpill
    If fixedArray Then
        If cell.Address <> cell.CurrentArray.Cells(1, 1).Address Then Exit Sub
    End If
    formula = WithCallsRenamed(cell.Formula2, everyCall Or IsUnbound(cell.Value2))
    If formula = "" Then Exit Sub
    If fixedArray Then
        cell.CurrentArray.FormulaArray = formula
    ElseIf cell.NumberFormat = "@" Then
        EnterInTextCell cell, formula
    Else
        cell.Formula2 = formula
    End If
    Reconnected = Reconnected + 1
    Exit Sub
refused:
    NoteFailure cell.Worksheet.Name & "!" & cell.Address(False, False)
End Sub

' A cell that is formatted as text would store the formula as text.
Private Sub EnterInTextCell(ByVal cell As Object, ByVal formula As String)
    Dim failure As Long
    cell.NumberFormat = "General"
    On Error Resume Next
    cell.Formula2 = formula
    failure = Err.Number
    On Error GoTo 0
    cell.NumberFormat = "@"
    If failure <> 0 Then Err.Raise failure
End Sub

Private Function WithCallsRenamed(ByVal formula As String, ByVal evenIfPlain As Boolean) As String
    WithCallsRenamed = buttons.Ask("reconnected", Array(formula, ThisWorkbook.Name, evenIfPlain, mayShadowOurs))
End Function

Private Sub NoteFailure(ByVal place As String)
    If Failures = 0 Then firstFailure = place
    Failures = Failures + 1
End Sub
